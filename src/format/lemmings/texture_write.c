// Edits go back as indices alone. Each piece maps them to colours in its own way, and the palette
// that a PNG shows belongs to all the file's textures.

#include "format/lemmings/texture.h"
#include "tree/edit.h"

enum { FIELD_SIZE = 4, WIDTH_AT = 4, HEIGHT_AT = 8 };

bool trw_fit_texels(trw_task *task, trw_edit *edit, trw_texels *texels)
{
    trw_picture_rules rules = {
        .has_fixed_palette = true, .has_clear_zero = true, .may_resize = true};
    const trw_picture *picture = trw_fit_edit(task, edit, rules);
    if (!picture)
        return false;
    texels->width = picture->width;
    texels->height = picture->height;
    size_t size = (size_t)trw_texels_size(texels);
    uint8_t *data = trw_new(task, uint8_t, trw_align_up(size, TRW_RECORD_ALIGNMENT));
    if (!data)
        return false;
    if (trw_same_size(picture, &edit->picture.old))
        data[size - 1] = texels->data[size - 1];
    if (texels->has_nibbles)
        trw_pack_nibbles(data, picture->indices, trw_pixel_count(picture));
    else
        memcpy(data, picture->indices, size);
    texels->data = data;
    edit->data = trw_copy(task, texels, sizeof *texels);
    return edit->data != NULL;
}

static bool set_field(trw_task *task, trw_edit *edit, uint64_t offset, uint64_t value)
{
    return trw_overwrite_number(task, edit, edit->file->node, offset, FIELD_SIZE, false, value);
}

bool trw_write_record(trw_task *task, const trw_file *file, trw_edit *edit, bool is_frame)
{
    const trw_texture_record *record = edit->entry->data;
    trw_texels texels = record->texels;
    if (!trw_fit_texels(task, edit, &texels))
        return false;
    uint64_t start = record->offset + record->header_size;
    trw_bytes pixels = {texels.data, (size_t)trw_texels_size(&texels)};
    if (texels.width == record->texels.width && texels.height == record->texels.height)
        return trw_overwrite(task, edit, file->node, start, pixels, texels.has_nibbles ? 4 : 8);
    pixels.size = (size_t)trw_align_up(pixels.size, TRW_RECORD_ALIGNMENT);
    return trw_splice(task, edit, file->node, start, record->size - record->header_size,
                      trw_memory_source(task, pixels)) &&
           set_field(task, edit, record->offset, (uint64_t)record->header_size + pixels.size) &&
           (is_frame || (set_field(task, edit, record->offset + WIDTH_AT, texels.width) &&
                         set_field(task, edit, record->offset + HEIGHT_AT, texels.height)));
}

bool trw_update_offsets(trw_task *task, const trw_edits *edits, uint64_t table_at,
                        const trw_texture_record *records, size_t count)
{
    trw_edit *edit = edits->items[0];
    uint64_t size = edit->file->source->size;
    bool has_moved = false;
    for (size_t i = 0; i < edits->count; i++) {
        const trw_texels *texels = edits->items[i]->data;
        const trw_entry *entry = edits->items[i]->entry;
        has_moved |= texels && (texels->width != entry->width || texels->height != entry->height);
    }
    const trw_shifts *shifts = has_moved ? trw_find_shifts(task, edits, edit->file->node) : NULL;
    for (size_t i = 0; shifts && i < count; i++) {
        if (records[i].texels.data)
            set_field(task, edit, table_at + i * FIELD_SIZE,
                      trw_shifted(shifts, records[i].offset));
    }
    return shifts ? set_field(task, edit, 0, trw_shifted(shifts, size)) : trw_ok(task);
}
