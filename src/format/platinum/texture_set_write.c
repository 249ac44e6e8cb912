// Edits go back into a texture set: a picture into its image, and an image of any size into the
// set.

#include <inttypes.h>

#include "format/platinum/texture_set_layout.h"
#include "format/platinum/texture_set_write.h"
#include "tree/slots.h"

bool trw_texture_set_write(trw_task *task, const trw_file *file, trw_edit *edit)
{
    const trw_wtb *set = file->state;
    size_t row = (size_t)edit->entry->id / TRW_MAX_IMAGE_PICTURES;
    trw_image image;
    const trw_source *resized = NULL; // which `rebuild` gives its room
    bool is_written =
        trw_read_set_image(task, set, row, &image) &&
        trw_image_write(task, edit, &image, (uint32_t)(edit->entry->id % TRW_MAX_IMAGE_PICTURES),
                        set->images_node, set->rows.items[row].offset,
                        set->directory_node ? &resized : NULL);
    edit->data = resized;
    return is_written;
}

static void note_format(trw_task *task, const trw_wtb *set, trw_edit *edit, const trw_image *old)
{
    trw_image image;
    if (!trw_read_dds(task, edit->member.bytes, &image)) {
        trw_prefix_failure(task, "the game may not load %s", edit->origin);
        trw_warn_and_continue(task);
    } else if (set->version == TRW_WTB_DXGI_VERSION && set->records_at && image.is_compressed &&
               (!old->is_compressed || old->compression != image.compression)) {
        trw_overwrite_number(task, edit, set->directory_node,
                             set->records_at + edit->entry->id * TRW_WTB_RECORD_SIZE, 4,
                             set->header.big_endian, trw_dxgi_format(&image));
    }
}

static bool admit(trw_task *task, const trw_wtb *set, trw_edit *edit)
{
    trw_image old;
    bool is_sound = trw_read_set_image(task, set, (size_t)edit->entry->id, &old);
    trw_clear_failure(task);
    const char *reason = !set->directory_node ? "the WTA that records its size is missing"
                         : old.kind == TRW_IMAGE_XBOX
                             ? "the set describes an Xbox 360 image's layout"
                             : NULL;
    if (reason && edit->member.bytes->size != edit->entry->size)
        return trw_fail(task, TROWEL_REFUSED,
                        "%s must keep its %" PRIu64 " bytes, because %s, and %s has %" PRIu64,
                        edit->entry->name, edit->entry->size, reason, edit->origin,
                        edit->member.bytes->size);
    if (is_sound && old.kind == TRW_IMAGE_DDS)
        note_format(task, set, edit, &old);
    return trw_ok(task);
}

bool trw_texture_set_rebuild(trw_task *task, const trw_file *file, const trw_edits *edits)
{
    const trw_wtb *set = file->state;
    trw_slots slots = {set->images_node, NULL, 1, trw_new(task, trw_slot, set->rows.count),
                       set->rows.count};
    for (size_t i = 0; slots.items && i < slots.count; i++) {
        const trw_texture_row *row = &set->rows.items[i];
        slots.items[i] = (trw_slot){row->offset, row->size, .alignment = TRW_PAGE_SIZE};
    }
    for (size_t i = 0; slots.items && i < edits->count; i++) {
        trw_edit *edit = edits->items[i];
        bool is_member = edit->kind == TRW_EDIT_MEMBER;
        if (is_member ? !admit(task, set, edit) : !edit->data)
            continue;
        trw_slot *slot = &slots.items[edit->entry->id / (is_member ? 1 : TRW_MAX_IMAGE_PICTURES)];
        if (slot->edit)
            return trw_refuse_conflict(task, slot->edit->origin, edit->origin, "the whole texture");
        slot->content = is_member ? edit->member.bytes : edit->data;
        slots.edit = slot->edit = edit;
    }
    if (slots.edit && trw_fill_slots(task, &slots) && set->directory_node)
        trw_write_slot_tables(task, &slots, set->directory_node, set->offsets_at, set->sizes_at,
                              set->header.big_endian);
    return trw_ok(task);
}
