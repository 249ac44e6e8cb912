// Edits go back as indices alone. Each piece maps them to colours in its own way, and the palette
// that a PNG shows belongs to all the file's textures.

#include <inttypes.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/text.h"
#include "format/lemmings/texture.h"
#include "tree/edit.h"

enum { FIELD_SIZE = 4, WIDTH_AT = 4, HEIGHT_AT = 8, NAME_SIZE = 16 };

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

// ---- Records that move ----

// A wrong size stays if nothing moves it.
static bool update_size(trw_task *task, trw_edit *edit, const trw_shifts *shifts)
{
    uint64_t size = edit->file->source->size;
    return trw_shifted(shifts, size) == size || set_field(task, edit, 0, trw_shifted(shifts, size));
}

bool trw_update_offsets(trw_task *task, const trw_edits *edits, uint64_t table_at,
                        const trw_texture_record *records, size_t count)
{
    trw_edit *edit = edits->items[0];
    const trw_shifts *shifts = trw_find_shifts(task, edits, edit->file->node);
    for (size_t i = 0; shifts && i < count; i++) {
        if (records[i].texels.data)
            set_field(task, edit, table_at + i * FIELD_SIZE,
                      trw_shifted(shifts, records[i].offset));
    }
    return shifts && update_size(task, edit, shifts);
}

// ---- New textures. Pieces know a texture by its position, so one can only go at the end. ----

static bool is_of_16(const trw_edit *edit)
{
    return !trw_glob_matches("texture256_*", edit->picture.new_name);
}

// One whose indices fit is taken by them. Any other gets the nearest colours of the file's palette.
bool trw_take_new_texture(trw_task *task, const trw_lemmings_textures *set, trw_edit *edit)
{
    const trw_picture *png = &edit->picture.pngs.items->picture;
    trw_texels texels = {.width = png->width, .height = png->height, .has_nibbles = is_of_16(edit)};
    trw_picture *old = &edit->picture.old;
    texels.data = trw_new(task, uint8_t, trw_texels_size(&texels));
    if (!texels.data || !trw_unpack_texels(task, &texels, old))
        return false;
    trw_set_ds_palette(old, set->palette, TRW_MAX_COLORS);
    bool is_stored = trw_fit_texels(task, edit, &texels);
    edit->picture.fitted = NULL; // there is no old picture to tell its changes from
    return is_stored;
}

typedef struct additions {
    trw_buffer records;
    TRW_LIST(size_t) starts;
} additions;

static bool add_record(trw_task *task, const trw_edit *edit, uint32_t number, bool is_in_archive,
                       additions *added)
{
    const trw_texels *texels = edit->data;
    const char *name =
        trw_format_text(task, "texture%d_%03" PRIu32, texels->has_nibbles ? 16 : 256, number);
    if (!trw_same_ignoring_case(edit->picture.new_name, name))
        return trw_fail(task, TROWEL_REFUSED,
                        "%s is no texture of this file; a new one must take the next number, so "
                        "call it %s.png",
                        edit->origin, name);
    trw_buffer *record = &added->records;
    size_t start = record->size;
    trw_put_u32(record, 0);
    trw_put_u32(record, texels->width);
    trw_put_u32(record, texels->height);
    if (is_in_archive) {
        char label[NAME_SIZE] = {0}; // as the game's archiver writes it, with flags of 0
        (void)snprintf(label, sizeof label, "Conv %3" PRIu32, number);
        trw_put_u32(record, 0);
        trw_put(record, label, sizeof label);
    }
    trw_put(record, texels->data, (size_t)trw_texels_size(texels));
    trw_put_padding(record, TRW_RECORD_ALIGNMENT);
    trw_patch_u32(record, start, (uint32_t)(record->size - start));
    return trw_append(task, &added->starts, start);
}

// A table as long as it must be, to be filled in once everything has its place.
static uint8_t *make_room_in_table(trw_task *task, trw_edit *edit, uint64_t at, size_t old_count,
                                   size_t count)
{
    uint8_t *table = trw_new(task, uint8_t, count * FIELD_SIZE);
    return trw_splice(task, edit, edit->file->node, at, old_count * FIELD_SIZE,
                      table ? trw_memory_source(task, (trw_bytes){table, count * FIELD_SIZE})
                            : NULL)
               ? table
               : NULL;
}

bool trw_rebuild_textures(trw_task *task, const trw_edits *edits, const trw_lemmings_textures *set,
                          uint64_t counts_at, uint64_t table_at)
{
    size_t old_count = (size_t)set->count_16 + set->count_256;
    trw_edit *last = edits->items[edits->count - 1];
    if (last->kind != TRW_EDIT_NEW_PICTURE)
        return trw_update_offsets(task, edits, table_at, set->records, table_at ? old_count : 0);
    for (size_t i = 0; i < old_count; i++) {
        if (!set->records[i].texels.data)
            return trw_fail(task, TROWEL_REFUSED, "it is damaged, so no texture can be added");
    }
    // By name, those of 16 colours come first, as they do in the file.
    additions added = {.records.task = task};
    uint32_t counts[] = {set->count_16, set->count_256};
    for (size_t i = 0; i < edits->count && trw_ok(task); i++) {
        const trw_edit *each = edits->items[i];
        if (each->kind == TRW_EDIT_NEW_PICTURE)
            add_record(task, each, counts[!is_of_16(each)]++, table_at != 0, &added);
    }
    size_t small_count = counts[0] - set->count_16;
    if (!trw_append(task, &added.starts, added.records.size))
        return false;

    // The new ones of 16 colours go before the old ones of 256, if there are any.
    const size_t *starts = added.starts.items;
    size_t cut = set->count_256 ? starts[small_count] : 0;
    uint64_t middle = set->count_256 ? set->records[set->count_16].offset : set->end;
    const trw_source *records = trw_memory_source(task, trw_buffer_bytes(&added.records));
    const trw_node *node = last->file->node;
    size_t count = (size_t)counts[0] + counts[1];
    uint8_t *table = table_at ? make_room_in_table(task, last, table_at, old_count, count) : NULL;
    if (!records || !trw_splice(task, last, node, middle, 0, trw_slice(task, records, 0, cut)) ||
        !trw_splice(task, last, node, set->end, 0,
                    trw_slice(task, records, cut, records->size - cut)))
        return false;
    const trw_shifts *shifts = trw_find_shifts(task, edits, node);
    for (size_t i = 0, old = 0, new = 0; shifts &&table &&i < count; i++) {
        bool is_old = i < set->count_16 || (i >= counts[0] && i < counts[0] + set->count_256);
        uint64_t offset = is_old ? trw_shifted(shifts, set->records[old++].offset)
                          : starts[new] < cut
                              ? trw_shifted(shifts, middle) - cut + starts[new ++]
                              : trw_shifted(shifts, set->end) - records->size + starts[new ++];
        trw_set_le32(table + i * FIELD_SIZE, (uint32_t)offset);
    }
    return shifts && update_size(task, last, shifts) &&
           set_field(task, last, counts_at, counts[0]) &&
           set_field(task, last, counts_at + FIELD_SIZE, counts[1]);
}
