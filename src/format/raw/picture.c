#include "format/raw/picture.h"

#include <inttypes.h>

#include "base/text.h"
#include "format/ps2/texture.h"
#include "tree/palette.h"

// The largest level. Alpha stays as it is stored, and indices get one palette to fill in.
static bool read_pixels(trw_task *task, const trw_source *source, const trw_raw_picture *raw,
                        trw_picture *picture)
{
    const trw_pixel_kind *kind = raw->pixels;
    uint64_t size = trw_raw_level_size(raw, 0);
    if (!trw_fits(raw->offset, size, source->size))
        return trw_fail(task, TROWEL_BROKEN,
                        "%" PRIu32 "x%" PRIu32 " pixels of %s take %" PRIu64
                        " bytes, but from 0x%" PRIx64 " the file has only %" PRIu64,
                        raw->width, raw->height, kind->told.name, size, raw->offset,
                        source->size - TRW_MIN(raw->offset, source->size));
    const uint8_t *bytes = trw_source_load(task, source, raw->offset, size);
    if (!bytes)
        return false;
    if (kind->is_ps2) {
        trw_ps2_texture texture = {kind->format, kind->swizzle, raw->width, .height = raw->height};
        return trw_ps2_unpack(task, &texture, (trw_ps2_data){.pixels = bytes}, picture);
    }
    trw_ps1_image image = {kind->depth, raw->width, raw->height, bytes,
                           .stride = (size_t)(size / raw->height)};
    return trw_ps1_decode(task, &image, picture);
}

static bool read_colors(trw_task *task, const trw_raw_picture *raw, const trw_node *node,
                        trw_picture *picture)
{
    const trw_source *source = trw_node_bytes(task, node);
    uint32_t count = trw_raw_color_count(raw);
    trw_raw_picture colors = {raw->palette.colors, count, 1, .offset = raw->palette.offset};
    trw_picture row;
    picture->palettes = trw_new(task, trw_color, count);
    picture->palette_count = count / picture->palette_size;
    if (!source || !picture->palettes || !read_pixels(task, source, &colors, &row))
        return trw_prefix_failure(task, "the palette in %s", trw_node_name(node));
    trw_ps2_palettes order = {.count = count, .is_shuffled = trw_raw_is_shuffled(raw)};
    for (size_t i = 0; i < count; i++)
        picture->palettes[i] = row.colors[trw_ps2_color_slot(order, i)];
    trw_ps2_widen_alpha(picture);
    return true;
}

bool trw_raw_decode(trw_task *task, const trw_source *source, const trw_raw_picture *raw,
                    const trw_node *palette_file, trw_picture *picture)
{
    if (!read_pixels(task, source, raw, picture))
        return false;
    if (!picture->indices && raw->pixels->is_ps2)
        trw_ps2_widen_alpha(picture);
    if (!picture->indices || !palette_file)
        return true;
    return raw->palette.colors ? read_colors(task, raw, palette_file, picture)
                               : trw_take_given_palette(task, palette_file, picture);
}

const trw_node *trw_raw_palette_file(trw_task *task, const trw_raw_picture *raw,
                                     const trw_node *own)
{
    if (!raw->palette.file)
        return raw->palette.colors ? own : NULL;
    const trw_node *node = trw_find_nearby(task, own, raw->palette.file);
    if (!node)
        trw_set_failure(task, TROWEL_NOT_FOUND,
                        "its palette, %s, was not found beside or above it; --with PATH says where "
                        "else to look",
                        trw_printable(task, raw->palette.file));
    return node;
}

trw_find trw_raw_find(trw_task *task, const trw_raw_picture *raw, double confidence)
{
    const char *colors = raw->palette.colors && !raw->palette.file
                             ? trw_format_text(task, ", palette at 0x%" PRIx64, raw->palette.offset)
                             : "";
    uint64_t lead = raw->offset - raw->palette.offset;
    bool has_palette_first = *colors && lead <= 2 * trw_raw_colors_size(raw);
    return (trw_find){TROWEL_PICTURE,
                      raw->offset,
                      trw_raw_picture_size(raw),
                      trw_format_text(task, "no header, %" PRIu32 "x%" PRIu32 " %s%s", raw->width,
                                      raw->height, raw->pixels->told.name, colors),
                      confidence,
                      raw->width,
                      raw->height,
                      has_palette_first ? (uint32_t)lead : 0,
                      .data = trw_copy(task, raw, sizeof *raw)};
}

bool trw_raw_decode_find(trw_task *task, const trw_file *file, const trw_find *find,
                         trw_asset *asset)
{
    const trw_node *palette_file = trw_raw_palette_file(task, find->data, file->node);
    if (!trw_ok(task) ||
        !trw_raw_decode(task, find->source, find->data, palette_file, &asset->picture))
        return false;
    return palette_file || !asset->picture.indices ||
           trw_supply_palette(task, file, &asset->picture, "it has no palette");
}
