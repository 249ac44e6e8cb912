// Edits go back into a headerless picture, in place. Nothing says where its size is kept, so that
// cannot change.

#include "format/ps1/bitmap.h"
#include "format/ps2/texture.h"
#include "format/raw/picture.h"

static bool colors_overlap(const trw_raw_picture *a, const trw_raw_picture *b)
{
    return !b->palette.file && a->palette.offset < b->palette.offset + trw_raw_colors_size(b) &&
           b->palette.offset < a->palette.offset + trw_raw_colors_size(a) && b->palette.colors;
}

// Whether new colours would show in this picture alone, as far as anyone knows.
static bool owns_colors(const trw_find *find, const trw_scan *scan)
{
    const trw_raw_picture *raw = find->data;
    for (size_t i = 0; i < scan->finds.count; i++) {
        const trw_find *other = &scan->finds.items[i];
        if (other != find && other->finder->write == trw_raw_write_find &&
            colors_overlap(raw, other->data))
            return false;
    }
    return raw->palette.colors && !raw->palette.file;
}

static trw_range colors_range(trw_task *task, const trw_raw_picture *raw, const trw_edit *edit)
{
    const trw_node *node = trw_raw_palette_file(task, raw, edit->file->node);
    return (trw_range){node ? trw_node_bytes(task, node) : NULL, raw->palette.offset,
                       trw_raw_colors_size(raw)};
}

static bool write_ps2(trw_task *task, const trw_find *find, trw_edit *edit)
{
    const trw_raw_picture *raw = find->data;
    trw_ps2_storage storage = {
        {raw->pixels->format, raw->pixels->swizzle, raw->width, .height = raw->height},
        .level_count = TRW_MAX(raw->level_count, 1),
    };
    trw_range levels[TRW_RAW_MAX_LEVELS];
    uint64_t offset = raw->offset;
    for (unsigned i = 0; i < storage.level_count; offset += levels[i++].size) {
        levels[i] = (trw_range){find->source, offset, trw_raw_level_size(raw, i)};
        storage.levels[i] = (trw_ps2_ranges){&levels[i], .count = 1};
    }
    // Colours of the other console's kinds stay as they are, like those that are shared.
    trw_range colors = {0};
    if (raw->palette.colors && raw->palette.colors->is_ps2) {
        colors = colors_range(task, raw, edit);
        storage.colors = (trw_ps2_ranges){&colors, .count = 1};
        storage.shares_colors = !owns_colors(find, edit->file->scan);
        storage.texture.palettes = (trw_ps2_palettes){
            raw->palette.colors->format, trw_raw_color_count(raw), trw_raw_is_shuffled(raw)};
    }
    return trw_ok(task) && trw_ps2_write(task, edit, &storage);
}

static bool write_ps1(trw_task *task, const trw_find *find, trw_edit *edit)
{
    const trw_raw_picture *raw = find->data;
    trw_ps1_bitmap bitmap = {raw->pixels->depth, raw->width,          raw->height,
                             raw->offset,        raw->palette.offset, .file = edit->file->node,
                             edit->file->node};
    if (raw->palette.colors == trw_pixel_kind_named("ps1-16") &&
        owns_colors(find, edit->file->scan))
        bitmap.palette_count = TRW_MAX(raw->palette.count, 1);
    return trw_ps1_write_bitmap(task, edit, &bitmap);
}

bool trw_raw_write_find(trw_task *task, const trw_find *find, trw_edit *edit)
{
    const trw_raw_picture *raw = find->data;
    return (raw->pixels->is_ps2 ? write_ps2 : write_ps1)(task, find, edit);
}
