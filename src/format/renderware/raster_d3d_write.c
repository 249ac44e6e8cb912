// A texture keeps its format if that holds the edit. Otherwise it gets the nearest one that does.

#include "format/renderware/raster_d3d_write.h"

#include "base/map.h"
#include "format/renderware/raster_d3d.h"

// In the header
enum { FORMAT_AT = 72, D3D_FORMAT_AT = 76, WIDTH_AT = 80, HEIGHT_AT = 82, DEPTH_AT = 84 };
enum { LEVELS_AT = 85, FLAGS_AT = 87, LONGEST_SIDE = 16384 };

// In rising order.
typedef enum alpha_use { NO_ALPHA, HOLES, SOFT_ALPHA } alpha_use;

typedef struct writer {
    trw_task *task;
    trw_edit *edit;
    const trw_rw_raster *raster;
    trw_rw_levels old;
    const trw_picture *size; // of the edit
    alpha_use painted_alpha;
    size_t color_count; // up to one more than a palette can have
} writer;

// ---- What the edit needs ----

static void survey(writer *out)
{
    const trw_picture_edit *edit = &out->edit->picture;
    trw_map colors = {0};
    out->size = &edit->old;
    for (const trw_edited_png *png = edit->pngs.items; png < edit->pngs.items + edit->pngs.count;
         png++) {
        if (!trw_same_size(&edit->old, &png->picture))
            out->size = &png->picture;
        for (size_t i = 0; i < trw_pixel_count(&png->picture); i++) {
            trw_color color = trw_color_at(&png->picture, 0, i);
            if (out->old.palette_size && colors.count <= TRW_MAX_COLORS)
                trw_map_set(out->task, &colors, color.alpha ? trw_color_bits(color) : 0, 0);
            if (color.alpha < UINT8_MAX && trw_changes_pixel(&edit->old, png, i))
                out->painted_alpha = TRW_MAX(out->painted_alpha, color.alpha ? SOFT_ALPHA : HOLES);
        }
    }
    out->color_count = colors.count;
}

static alpha_use room_for_alpha(const writer *out)
{
    const trw_image *image = &out->old.image;
    if (trw_rw_d3d_is_opaque(out->raster))
        return NO_ALPHA;
    bool has_one_bit = image->is_compressed ? image->compression == TRW_BC1
                                            : !out->old.palette_size && image->masks[3] == 0x8000;
    return has_one_bit ? HOLES : SOFT_ALPHA;
}

// The Direct3D format to change to, or 0.
static uint32_t choose_format(const writer *out)
{
    const trw_picture *old = &out->edit->picture.old;
    bool is_resized = !trw_same_size(old, out->size);
    bool lacks_alpha = out->painted_alpha > room_for_alpha(out);
    if (out->old.image.is_compressed) {
        if (is_resized && (out->size->width | out->size->height) % TRW_BCN_SIDE)
            return TRW_D3D_A8R8G8B8;
        return !lacks_alpha ? 0 : TRW_D3D_DXT(out->painted_alpha == HOLES ? 1 : 5);
    }
    bool lacks_colors = old->indices && out->color_count > old->palette_size &&
                        !(out->edit->flags & TROWEL_APPROXIMATE);
    return lacks_alpha || lacks_colors ? TRW_D3D_A8R8G8B8 : 0;
}

// ---- The header ----

static void set_format(const writer *out, uint8_t *header, uint32_t d3d_format)
{
    bool is_dxt = d3d_format != TRW_D3D_A8R8G8B8;
    uint32_t colors = !is_dxt                        ? TRW_RW_8888
                      : d3d_format == TRW_D3D_DXT(1) ? TRW_RW_1555
                                                     : TRW_RW_4444;
    uint32_t dropped = TRW_RW_COLOR_BITS | TRW_RW_PALETTE_16 | TRW_RW_PALETTE_256;
    trw_set_le32(header + FORMAT_AT, (out->raster->format & ~dropped) | colors);
    header[DEPTH_AT] = is_dxt ? 16 : 32;
    if (out->raster->platform == TRW_RW_D3D9) {
        trw_set_le32(header + D3D_FORMAT_AT, d3d_format);
        header[FLAGS_AT] = (uint8_t)((header[FLAGS_AT] & ~TRW_RW_D3D9_COMPRESSED) |
                                     (is_dxt ? TRW_RW_D3D9_COMPRESSED : 0));
    } else {
        header[FLAGS_AT] = (uint8_t)(is_dxt ? (d3d_format - TRW_D3D_DXT0) >> 24 : 0);
    }
}

// NULL on failure.
static uint8_t *copy_header(const writer *out)
{
    uint8_t *header = trw_allocate_raw(out->task, TRW_RW_D3D_HEADER_SIZE);
    if (!header || !trw_source_read(out->task, out->edit->file->source,
                                    out->raster->data_at - TRW_RW_D3D_HEADER_SIZE, header,
                                    TRW_RW_D3D_HEADER_SIZE))
        return NULL;
    if (out->painted_alpha != NO_ALPHA && !out->raster->has_alpha) {
        if (out->raster->platform == TRW_RW_D3D9)
            header[FLAGS_AT] |= TRW_RW_D3D9_ALPHA;
        else
            trw_set_le32(header + D3D_FORMAT_AT, 1);
    }
    return header;
}

// ---- Pixels ----

// The palette as stored. An entry that looks as it did keeps its bits.
static trw_bytes make_palette(const writer *out, const trw_picture *picture)
{
    size_t size = out->old.palette_size * sizeof(trw_color);
    trw_color *colors = trw_allocate_raw(out->task, size);
    if (!colors ||
        !trw_source_read(out->task, out->edit->file->source, out->raster->data_at, colors, size))
        return (trw_bytes){0};
    for (size_t i = 0; i < picture->palette_size; i++) {
        if (!trw_looks_same(picture->palettes[i], out->edit->picture.old.palettes[i]))
            colors[i] = picture->palettes[i];
    }
    return (trw_bytes){(const uint8_t *)colors, size};
}

static bool overwrite(const writer *out, const trw_picture *picture, const uint8_t *header)
{
    trw_task *task = out->task;
    const trw_node *node = out->edit->file->node;
    const trw_image *image = &out->old.image;
    const trw_source *levels = trw_join(task, out->old.levels, image->level_count);
    uint8_t *bytes = levels ? trw_allocate_raw(task, levels->size) : NULL;
    if (!bytes || !trw_source_read(task, levels, 0, bytes, (size_t)levels->size) ||
        !trw_image_encode(task, image, &out->edit->picture.old, picture, bytes))
        return false;
    for (uint32_t i = 0; i < image->level_count; i++)
        trw_overwrite(
            task, out->edit, node, out->old.levels[i].offset,
            (trw_bytes){bytes + trw_level_offset(image, i), (size_t)out->old.levels[i].size},
            8 * (unsigned)image->unit_size);
    if (picture->indices)
        trw_overwrite(task, out->edit, node, out->raster->data_at, make_palette(out, picture), 32);
    return trw_overwrite(task, out->edit, node, out->raster->data_at - TRW_RW_D3D_HEADER_SIZE,
                         (trw_bytes){header, TRW_RW_D3D_HEADER_SIZE}, 8);
}

// A texture with smaller levels gets all of them, as the library makes it.
static bool replace(const writer *out, trw_image image, const trw_picture *picture, uint8_t *header)
{
    trw_task *task = out->task;
    const trw_rw_raster *raster = out->raster;
    if (TRW_MAX(picture->width, picture->height) > LONGEST_SIDE)
        return trw_fail(task, TROWEL_REFUSED, "Direct3D takes only sides up to %d", LONGEST_SIDE);
    trw_image_set_size(&(trw_reader){.task = task}, &image, picture->width, picture->height,
                       raster->level_count > 1 ? TRW_RW_MAX_LEVELS : 1);
    uint8_t *bytes = trw_new(task, uint8_t, trw_level_offset(&image, image.level_count));
    if (!bytes || !trw_image_encode(task, &image, NULL, picture, bytes))
        return false;
    trw_set_le16(header + WIDTH_AT, (uint16_t)picture->width);
    trw_set_le16(header + HEIGHT_AT, (uint16_t)picture->height);
    header[LEVELS_AT] = (uint8_t)image.level_count;

    trw_buffer body = {.task = task};
    trw_put(&body, header, TRW_RW_D3D_HEADER_SIZE);
    trw_bytes palette = picture->indices ? make_palette(out, picture) : (trw_bytes){0};
    trw_put(&body, palette.data, palette.size);
    for (uint32_t i = 0; i < image.level_count; i++) {
        trw_put_u32(&body, (uint32_t)trw_slice_size(&image, i));
        trw_put(&body, bytes + trw_level_offset(&image, i), (size_t)trw_slice_size(&image, i));
    }
    trw_reader whole =
        trw_reader_load(task, out->edit->file->source, raster->offset - TRW_RW_HEADER_SIZE,
                        TRW_RW_HEADER_SIZE + raster->size, "raster");
    trw_rw_replacement replacement = {raster->data_at - TRW_RW_D3D_HEADER_SIZE,
                                      trw_buffer_bytes(&body)};
    trw_rw_chunk chunk;
    return trw_rw_next(&whole, &chunk) &&
           trw_rw_replace(task, out->edit, &chunk, &(trw_rw_replacements){&replacement, 1, 1});
}

bool trw_rw_drop_palette(trw_task *task, trw_picture *picture)
{
    const trw_picture indexed = *picture;
    if (!indexed.indices || !trw_picture_make_direct(task, picture, indexed.width, indexed.height))
        return trw_ok(task);
    for (size_t i = 0; i < trw_pixel_count(picture); i++)
        picture->colors[i] = trw_color_at(&indexed, 0, i);
    return true;
}

bool trw_rw_write_d3d(trw_task *task, trw_edit *edit, const trw_rw_raster *raster, uint32_t face)
{
    writer out = {task, edit, .raster = raster};
    if (!trw_rw_find_d3d_levels(task, edit->file->source, raster, face, &out.old))
        return false;
    survey(&out);
    uint8_t *header = copy_header(&out);
    uint32_t new_format = raster->face_count == 1 ? choose_format(&out) : 0;
    trw_image image = out.old.image;
    if (!header || (new_format && !trw_rw_drop_palette(task, &edit->picture.old)))
        return false;
    if (new_format) {
        trw_rw_set_d3d_format(&image, new_format);
        set_format(&out, header, new_format);
        edit->note = new_format == TRW_D3D_A8R8G8B8 ? "it now has 32 bits a pixel"
                     : new_format == TRW_D3D_DXT(1) ? "it now has holes"
                                                    : "it is now DXT5, for its soft alpha";
    }
    trw_picture_rules rules = edit->picture.old.indices
                                  ? (trw_picture_rules){.has_fixed_palette = raster->face_count > 1}
                                  : trw_image_rules(&image);
    if (!new_format && trw_rw_d3d_is_opaque(raster))
        rules.nearest = trw_nearest_opaque;
    rules.may_resize = raster->face_count == 1;
    const trw_picture *picture = trw_fit_edit(task, edit, rules);
    if (!picture)
        return false;
    return new_format || !trw_same_size(picture, &edit->picture.old)
               ? replace(&out, image, picture, header)
               : overwrite(&out, picture, header);
}
