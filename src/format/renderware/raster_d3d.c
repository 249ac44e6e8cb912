#include "format/renderware/raster_d3d.h"

#include <inttypes.h>

enum {
    NAME_SIZE = 32,
    SHORT_PALETTE = 32, // for 16 colours, though GTA III also uses its last entry
};

static const struct pixel_format {
    uint32_t d3d_format;
    uint32_t raster_format; // or 0
    size_t size;
    uint32_t masks[TRW_CHANNELS];
} pixel_formats[] = {
    {TRW_D3D_R8G8B8, 0, 3, {0xFF0000, 0xFF00, 0xFF, 0}},
    {TRW_D3D_A8R8G8B8, TRW_RW_8888, 4, {0xFF0000, 0xFF00, 0xFF, 0xFF000000}},
    {TRW_D3D_X8R8G8B8, TRW_RW_888, 4, {0xFF0000, 0xFF00, 0xFF, 0}},
    {23, TRW_RW_565, 2, {0xF800, 0x7E0, 0x1F, 0}},
    {24, TRW_RW_555, 2, {0x7C00, 0x3E0, 0x1F, 0}},
    {25, TRW_RW_1555, 2, {0x7C00, 0x3E0, 0x1F, 0x8000}},
    {26, TRW_RW_4444, 2, {0xF00, 0xF0, 0xF, 0xF000}},
    {28, 0, 1, {0, 0, 0, 0xFF}},
    {30, 0, 2, {0xF00, 0xF0, 0xF, 0}},
    {32, 0, 4, {0xFF, 0xFF00, 0xFF0000, 0xFF000000}},
    {33, 0, 4, {0xFF, 0xFF00, 0xFF0000, 0}},
    {50, TRW_RW_GREY, 1, {0xFF, 0xFF, 0xFF, 0}},
    {51, 0, 2, {0xFF, 0xFF, 0xFF, 0xFF00}},
};

static bool is_dxt(uint32_t d3d_format)
{
    return (d3d_format & 0xFFFFFF) == (TRW_D3D_DXT0 & 0xFFFFFF);
}

bool trw_rw_set_d3d_format(trw_image *image, uint32_t d3d_format)
{
    *image = (trw_image){.face_count = 1, .constants = {255, 255, 255, 255}, .repeats_bits = true};
    uint32_t number = (d3d_format - TRW_D3D_DXT0) >> 24;
    if (is_dxt(d3d_format) && number >= 1 && number <= 5) {
        trw_image_set_compression(image, number == 1 ? TRW_BC1 : number <= 3 ? TRW_BC2 : TRW_BC3);
        image->is_premultiplied = number % 2 == 0;
    }
    for (size_t i = 0; i < TRW_COUNT(pixel_formats); i++) {
        if (pixel_formats[i].d3d_format == d3d_format) {
            image->unit_size = pixel_formats[i].size;
            memcpy(image->masks, pixel_formats[i].masks, sizeof image->masks);
        }
    }
    return image->unit_size > 0;
}

static uint32_t implied_format(const trw_rw_raster *raster)
{
    uint32_t colors = raster->format & TRW_RW_COLOR_BITS;
    for (size_t i = 0; colors && i < TRW_COUNT(pixel_formats); i++) {
        if (pixel_formats[i].raster_format == colors)
            return pixel_formats[i].d3d_format;
    }
    return 0;
}

bool trw_rw_read_d3d_header(trw_reader *header, trw_rw_raster *raster)
{
    bool is_9 = raster->platform == TRW_RW_D3D9;
    raster->name = trw_read_text(header, NAME_SIZE, "name");
    trw_read_text(header, NAME_SIZE, "mask name");
    raster->format = trw_read_u32(header, "raster format");
    uint32_t word = trw_read_u32(header, is_9 ? "Direct3D format" : "has alpha");
    raster->width = trw_read_u16(header, "width");
    raster->height = trw_read_u16(header, "height");
    trw_require(header, raster->width && raster->height, "the texture has no pixels");
    raster->depth = trw_read_u8(header, "depth");
    raster->level_count = trw_read_u8(header, "levels");
    trw_read_u8(header, "raster type");
    uint8_t last = trw_read_u8(header, is_9 ? "flags" : "compression");
    raster->has_alpha = is_9 ? last & TRW_RW_D3D9_ALPHA : word != 0;
    raster->face_count = is_9 && last & TRW_RW_D3D9_CUBE ? TRW_CUBE_FACES : 1;
    raster->d3d_format = is_9 ? word : last ? TRW_D3D_DXT(last) : 0;
    if (raster->d3d_format <= 1) // some tools write "has alpha" for version 9 too
        raster->d3d_format = implied_format(raster);
    raster->data_at = trw_reader_offset(header);
    return trw_reader_ok(header);
}

static uint32_t palette_size_of(const trw_rw_raster *raster)
{
    if (is_dxt(raster->d3d_format))
        return 0;
    return raster->format & TRW_RW_PALETTE_256  ? TRW_MAX_COLORS
           : raster->format & TRW_RW_PALETTE_16 ? SHORT_PALETTE
                                                : 0;
}

// A level is one of the picture's only while it is whole: tools write the smallest with no bytes.
bool trw_rw_find_d3d_levels(trw_task *task, const trw_source *file, const trw_rw_raster *raster,
                            uint32_t face, trw_rw_levels *found)
{
    trw_image *image = &found->image;
    found->palette_size = palette_size_of(raster);
    if (!trw_rw_set_d3d_format(image, raster->d3d_format) && !found->palette_size)
        return trw_fail(task, TROWEL_UNSUPPORTED,
                        "raster format 0x%" PRIx32 ", with Direct3D format %" PRIu32
                        ", is not known",
                        raster->format, raster->d3d_format);
    if (found->palette_size)
        image->unit_size = 1;
    uint32_t stored_count = TRW_MAX(raster->level_count, 1);
    trw_image_set_size(&(trw_reader){.task = task}, image, raster->width, raster->height,
                       stored_count);
    uint64_t at = raster->data_at + (uint64_t)found->palette_size * sizeof(trw_color);
    uint64_t end = raster->data_at + raster->data_size;
    uint32_t whole_count = 0;
    for (uint32_t i = 0; i < face * stored_count + image->level_count && trw_ok(task); i++) {
        if (whole_count > 0 && !trw_fits(at, 4, end))
            break;
        trw_reader field = trw_reader_load(task, file, at, 4, "level size");
        uint32_t size = trw_read_u32(&field, "level size");
        at += 4 + (uint64_t)size;
        if (i < face * stored_count)
            continue;
        if (i == 0 && raster->d3d_format == TRW_D3D_X8R8G8B8 && !found->palette_size &&
            size == (uint64_t)3 * raster->width * raster->height)
            image->unit_size = 3;
        uint64_t needed = trw_slice_size(image, whole_count);
        if (size < needed || at > end) {
            trw_require(&field, whole_count > 0, "%" PRIu32 " bytes %s", size,
                        at > end ? "run past the raster's end" : "are too few for its pixels");
            break;
        }
        found->levels[whole_count++] = (trw_range){file, at - size, needed};
    }
    image->level_count = whole_count;
    return trw_ok(task);
}

bool trw_rw_d3d_is_opaque(const trw_rw_raster *raster)
{
    uint32_t colors = raster->format & TRW_RW_COLOR_BITS;
    if (is_dxt(raster->d3d_format))
        return raster->d3d_format == TRW_D3D_DXT(1) && colors == TRW_RW_565;
    trw_image image;
    return colors == TRW_RW_888 ||
           (!palette_size_of(raster) && trw_rw_set_d3d_format(&image, raster->d3d_format) &&
            !image.masks[3]);
}

static bool decode_indexed(trw_task *task, const trw_source *file, const trw_rw_raster *raster,
                           const trw_rw_levels *found, trw_picture *picture)
{
    size_t palette_bytes = found->palette_size * sizeof(trw_color);
    trw_reader palette = trw_reader_load(task, file, raster->data_at, palette_bytes, "palette");
    trw_reader level =
        trw_reader_load(task, file, found->levels->offset, found->levels->size, "pixels");
    const uint8_t *colors = trw_read_array(&palette, palette_bytes, 1, "palette");
    const uint8_t *indices = trw_read_array(&level, level.size, 1, "pixels");
    if (!colors || !indices)
        return false;
    uint8_t highest = 0;
    for (size_t i = 0; found->palette_size == SHORT_PALETTE && i < level.size; i++)
        highest = TRW_MAX(highest, indices[i]);
    uint32_t size = found->palette_size;
    if (!trw_require(&level, highest < size, "index %u is past the palette", highest) ||
        !trw_picture_make_indexed(task, picture, raster->width, raster->height, size, 1))
        return false;
    memcpy(picture->palettes, colors, size * sizeof(trw_color));
    memcpy(picture->indices, indices, level.size);
    return true;
}

bool trw_rw_decode_d3d(trw_task *task, const trw_source *file, const trw_rw_raster *raster,
                       uint32_t face, trw_picture *picture)
{
    trw_rw_levels found;
    if (!trw_rw_find_d3d_levels(task, file, raster, face, &found))
        return false;
    found.image.source = file;
    found.image.data_at = found.levels->offset;
    found.image.face_size = found.levels->size;
    if (!(found.palette_size ? decode_indexed(task, file, raster, &found, picture)
                             : trw_image_decode(task, &found.image, 0, picture)))
        return false;
    for (uint32_t i = 1; task->trace && i < found.image.level_count; i++) {
        trw_reader level =
            trw_reader_load(task, file, found.levels[i].offset, found.levels[i].size, "level");
        trw_read_array(&level, level.size, 1, "smaller level");
    }
    trw_color *colors = picture->indices ? picture->palettes : picture->colors;
    size_t count = !trw_rw_d3d_is_opaque(raster) ? 0
                   : picture->indices            ? picture->palette_size
                                                 : trw_pixel_count(picture);
    for (size_t i = 0; i < count; i++)
        colors[i].alpha = UINT8_MAX;
    return true;
}
