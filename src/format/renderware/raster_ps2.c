#include "format/renderware/raster_ps2.h"

#include <inttypes.h>

#include "format/ps2/texture.h"

enum { STYLE_BARE, STYLE_BARE_SWIZZLED, STYLE_UPLOADS };
enum { LONGEST_SIDE = 4096, PAGE_WIDTH = 128 };

// A level is uploaded padded or swizzled, and its top left is drawn.
typedef struct level {
    trw_range range;
    trw_ps2_route route;
} level;

typedef struct layout {
    level levels[TRW_PS2_MAX_LEVELS];
    size_t level_count;
    trw_range palette;
    const uint8_t *colors;
} layout;

static uint32_t read_struct_header(trw_reader *start)
{
    trw_require(start, trw_read_u32(start, "chunk kind") == TRW_RW_STRUCT, "it is no struct");
    uint32_t size = trw_read_u32(start, "chunk size");
    trw_read_u32(start, "version stamp");
    return size;
}

bool trw_rw_read_ps2_header(trw_reader *start, trw_rw_raster *raster)
{
    raster->name = trw_rw_read_string(start, "name");
    trw_rw_read_string(start, "mask name");
    read_struct_header(start);
    trw_reader header = trw_rw_struct(start);
    raster->width = trw_read_u32(&header, "width");
    trw_require(&header, raster->width - 1 < LONGEST_SIDE, "it cannot be %" PRIu32, raster->width);
    raster->height = trw_read_u32(&header, "height");
    trw_require(&header, raster->height - 1 < LONGEST_SIDE, "it cannot be %" PRIu32,
                raster->height);
    uint32_t depth = raster->depth = trw_read_u32(&header, "depth");
    trw_require(&header, depth == 4 || (depth > 0 && depth <= 32 && depth % 8 == 0),
                "a pixel cannot have %" PRIu32 " bits", depth);
    raster->format = trw_read_u16(&header, "raster format");
    raster->style = trw_read_u16(&header, "style");
    trw_require(&header, raster->style <= STYLE_UPLOADS, "there is no style %" PRIu32,
                raster->style);
    trw_read_array(&header, 32, 1, "GS registers");
    raster->pixels_size = trw_read_u32(&header, "bytes of pixels");
    raster->palette_size = trw_read_u32(&header, "bytes of palette");
    trw_read_u32(&header, "GS words used");
    trw_read_u32(&header, "mipmap bias");
    raster->data_size = read_struct_header(start);
    raster->data_at = trw_reader_offset(start);
    raster->face_count = 1;
    return trw_reader_ok(start);
}

// ---- Levels ----

static trw_ps2_texture largest_level(const trw_rw_raster *raster)
{
    uint32_t colors = raster->format & TRW_RW_COLOR_BITS;
    trw_ps2_texture texture = {.width = raster->width, .height = raster->height};
    if (raster->depth > 8) {
        texture.format = raster->depth == 16   ? TRW_GS_CT16
                         : raster->depth == 24 ? TRW_GS_CT24
                                               : TRW_GS_CT32;
        return texture;
    }
    bool is_16_bit = colors == TRW_RW_1555 || colors == TRW_RW_555;
    texture.format = raster->depth == 4 ? TRW_GS_T4 : TRW_GS_T8;
    texture.palettes = (trw_ps2_palettes){is_16_bit ? TRW_GS_CT16 : TRW_GS_CT32,
                                          trw_gs_palette_size(texture.format), raster->depth == 8};
    return texture;
}

// The registers and tags that send pixels to the GS. Gives the pixels.
static trw_reader read_upload(trw_reader *data, uint32_t *width, uint32_t *height)
{
    trw_read_array(data, 32, 1, "GIF tag and TRXPOS");
    *width = trw_read_u32(data, "upload width");
    *height = trw_read_u32(data, "upload height");
    trw_require(data, *width <= LONGEST_SIDE && *height <= LONGEST_SIDE, "it is too large");
    trw_read_array(data, 24, 1, "TRXDIR");
    uint32_t quadwords = trw_read_u16(data, "quadwords") & 0x7FFFU;
    trw_read_array(data, 14, 1, "GIF tag");
    return trw_read_part(data, (uint64_t)16 * quadwords, "upload");
}

// `width` and `height` are with the padding.
static trw_ps2_route route_for(trw_ps2_texture drawn, uint32_t width, uint32_t height,
                               bool is_swizzled)
{
    uint32_t pages = (width + PAGE_WIDTH - 1) / PAGE_WIDTH;
    trw_ps2_route route = {{drawn.format, 0, 2 * pages, 0, 0, width, height},
                           {drawn.format, 0, 2 * pages, 0, 0, drawn.width, drawn.height}};
    if (is_swizzled)
        route.sent = (trw_gs_area){drawn.format == TRW_GS_T4 ? TRW_GS_CT16 : TRW_GS_CT32,
                                   0,
                                   pages,
                                   0,
                                   0,
                                   width / 2,
                                   height / 2};
    return route;
}

static uint64_t size_of(trw_gs_area area)
{
    return trw_gs_packed_size(area.format, (uint64_t)area.width * area.height);
}

static trw_reader read_uploaded_level(trw_reader *data, trw_ps2_texture drawn, trw_ps2_route *route)
{
    uint32_t width;
    uint32_t height;
    trw_reader pixels = read_upload(data, &width, &height);
    bool is_swizzled =
        drawn.palettes.count > 0 &&
        pixels.size >= trw_gs_packed_size(drawn.format, (uint64_t)4 * width * height);
    width <<= is_swizzled;
    height <<= is_swizzled;
    trw_require(&pixels, width >= drawn.width && height >= drawn.height,
                "%" PRIu32 "x%" PRIu32 " pixels cannot hold a level of %" PRIu32 "x%" PRIu32, width,
                height, drawn.width, drawn.height);
    *route = route_for(drawn, width, height, is_swizzled);
    return pixels;
}

static trw_reader read_bare_level(trw_reader *data, uint32_t style, trw_ps2_texture drawn,
                                  trw_ps2_route *route)
{
    *route = style == STYLE_BARE_SWIZZLED && drawn.format == TRW_GS_T8
                 ? route_for(drawn, (uint32_t)trw_align_up(drawn.width, 16),
                             (uint32_t)trw_align_up(drawn.height, 4), true)
                 : route_for(drawn, drawn.width, drawn.height, false);
    uint64_t size = trw_align_up(size_of(route->sent), 16);
    return trw_read_part(data, TRW_MIN(size, trw_reader_left(data)), "level");
}

static const uint8_t *take(trw_reader *from, uint64_t size, const char *name, trw_range *range)
{
    *range = (trw_range){from->source, trw_reader_offset(from), size};
    return trw_read_array(from, size, 1, name);
}

static void read_palette(trw_task *task, const trw_source *file, const trw_rw_raster *raster,
                         layout *out)
{
    trw_ps2_palettes palettes = largest_level(raster).palettes;
    if (palettes.count == 0)
        return;
    trw_reader data = trw_reader_load(task, file, raster->data_at + raster->pixels_size,
                                      raster->palette_size, "palette");
    if (raster->style == STYLE_UPLOADS)
        data = read_upload(&data, &(uint32_t){0}, &(uint32_t){0});
    out->colors = take(&data, trw_ps2_colors_size(palettes), "palette", &out->palette);
}

static bool read_layout(trw_task *task, const trw_source *file, const trw_rw_raster *raster,
                        layout *out)
{
    *out = (layout){0};
    if ((uint64_t)raster->pixels_size + raster->palette_size > raster->data_size)
        return trw_fail(task, TROWEL_BROKEN,
                        "bytes of pixels at 0x%" PRIx64 ": they are more than the raster holds",
                        raster->data_at - TRW_RW_HEADER_SIZE - 16);
    trw_reader data = trw_reader_load(task, file, raster->data_at, raster->pixels_size, "pixels");
    bool has_mips = raster->style == STYLE_UPLOADS || raster->format & TRW_RW_HAS_MIPS;
    trw_ps2_texture drawn = largest_level(raster);
    do {
        trw_reader_label(&data, "level", out->level_count);
        level *own = &out->levels[out->level_count];
        trw_reader stored = raster->style == STYLE_UPLOADS
                                ? read_uploaded_level(&data, drawn, &own->route)
                                : read_bare_level(&data, raster->style, drawn, &own->route);
        if (!take(&stored, size_of(own->route.sent), "pixels", &own->range))
            break;
        out->level_count++;
        drawn = trw_ps2_next_level(drawn);
    } while (has_mips && out->level_count < TRW_PS2_MAX_LEVELS && trw_reader_left(&data) > 0);
    if (out->level_count > 0) // it does without the smaller ones
        trw_warn_and_continue(task);
    read_palette(task, file, raster, out);
    return trw_ok(task);
}

// ---- Pictures ----

static trw_ps2_ranges ranges_of(const level *own)
{
    return (trw_ps2_ranges){&own->range, 1, &own->route};
}

static bool is_opaque_format(const trw_rw_raster *raster)
{
    uint32_t colors = raster->format & TRW_RW_COLOR_BITS;
    return colors == TRW_RW_888 || colors == TRW_RW_555 || raster->depth == 24;
}

bool trw_rw_decode_ps2(trw_task *task, const trw_source *file, const trw_rw_raster *raster,
                       trw_picture *picture)
{
    layout found;
    trw_ps2_texture texture = largest_level(raster);
    const uint8_t *pixels = read_layout(task, file, raster, &found)
                                ? trw_ps2_load(task, ranges_of(found.levels))
                                : NULL;
    if (!pixels || !trw_ps2_decode(task, &texture, (trw_ps2_data){pixels, found.colors}, picture))
        return false;
    trw_color *colors = picture->indices ? picture->palettes : picture->colors;
    size_t count = picture->indices ? picture->palette_size : trw_pixel_count(picture);
    for (size_t i = 0; is_opaque_format(raster) && i < count; i++)
        colors[i].alpha = UINT8_MAX;
    return true;
}

bool trw_rw_ps2_may_have_alpha(trw_task *task, const trw_source *file, const trw_rw_raster *raster)
{
    if (is_opaque_format(raster))
        return false;
    layout found = {0};
    read_palette(task, file, raster, &found);
    if (!found.colors)
        return true;
    trw_ps2_palettes palettes = largest_level(raster).palettes;
    trw_color colors[TRW_MAX_COLORS];
    trw_ps2_unpack_colors(colors, palettes, found.colors);
    for (size_t i = 0; i < palettes.count; i++) {
        if (colors[i].alpha != colors->alpha || colors[i].alpha < TRW_GS_OPAQUE)
            return true;
    }
    return false;
}

bool trw_rw_write_ps2(trw_task *task, trw_edit *edit, const trw_rw_raster *raster)
{
    layout found;
    if (!read_layout(task, edit->file->source, raster, &found))
        return false;
    trw_ps2_storage storage = {largest_level(raster), .level_count = found.level_count,
                               .colors = {&found.palette, .count = found.colors != NULL}};
    for (size_t i = 0; i < found.level_count; i++)
        storage.levels[i] = ranges_of(&found.levels[i]);
    return trw_ps2_write(task, edit, &storage);
}
