// Models go back into scenery: as members, or as the edited meshes of its scene.

#include "fit/model/refusal.h"
#include "format/platinum/scr.h"
#include "format/platinum/texture_set_add.h"
#include "format/platinum/wmb_write.h"
#include "tree/slots.h"

enum { MIN_ALIGNMENT = 16, ENTRY_ALIGNMENT = 0x20, MODEL_ALIGNMENT = 0x80 };

// Leaves the new bytes of each model, or NULL, for the rebuilding.
bool trw_scr_write(trw_task *task, const trw_file *file, trw_edit *edit)
{
    const trw_scr *scr = file->state;
    const trw_source **contents = trw_new(task, const trw_source *, scr->models.count);
    size_t next_mesh = 0;
    if (!trw_require_fitted(task, &edit->model) || !trw_add_new_textures(task, file, edit))
        return false;
    for (size_t i = 0; contents && i < scr->models.count && trw_ok(task); i++) {
        const trw_scr_model *model = &scr->models.items[i];
        const trw_source *old =
            model->first == i ? trw_slice(task, file->source, model->offset, model->size) : NULL;
        const trw_source *bytes = old ? trw_wmb_rewrite(task, edit, old, &next_mesh) : NULL;
        contents[i] = bytes == old ? NULL : bytes;
        trw_prefix_failure(task, "%s", model->name);
    }
    for (size_t i = 0; i < edit->model.old.meshes.count; i++) {
        if (trw_has_new_shape(&edit->model, i))
            edit->note = "the room's collision, which Trowel cannot read, keeps its old shape";
    }
    edit->data = contents;
    return trw_ok(task);
}

static void offer(trw_task *task, trw_slot *slot, trw_edit *edit, const trw_source *content,
                  const char *name)
{
    if (content && slot->content)
        trw_refuse_conflict(task, slot->edit->origin, edit->origin, name);
    if (content) {
        slot->content = content;
        slot->edit = edit;
    }
}

bool trw_scr_rebuild(trw_task *task, const trw_file *file, const trw_edits *edits)
{
    const trw_scr *scr = file->state;
    const trw_scr_model *models = scr->models.items;
    size_t count = scr->models.count;
    trw_slots slots = {file->node, edits->items[0], MIN_ALIGNMENT,
                       trw_new(task, trw_slot, 2 * count), 2 * count};
    if (!slots.items)
        return false;
    trw_slot *entries = slots.items + count;
    for (size_t i = 0; i < count; i++) {
        slots.items[i] = (trw_slot){models[i].offset, models[i].size, .alignment = MODEL_ALIGNMENT};
        entries[i] =
            (trw_slot){models[i].entry_at, TRW_SCR_ENTRY_SIZE, .alignment = ENTRY_ALIGNMENT};
    }
    for (size_t e = 0; e < edits->count; e++) {
        trw_edit *edit = edits->items[e];
        const trw_source *const *contents = edit->data;
        size_t member = (size_t)(edit->entry - file->entries.items);
        if (edit->kind == TRW_EDIT_MEMBER)
            offer(task, &slots.items[member], edit, edit->member.bytes, models[member].name);
        for (size_t i = 0; contents && i < count; i++)
            offer(task, &slots.items[i], edit, contents[i], models[i].name);
    }
    if (!trw_fill_slots(task, &slots))
        return false;
    for (size_t i = 0; i < count; i++) {
        // An edit to the scene holds for every instance of a model.
        const trw_slot *first = &slots.items[models[i].first];
        const trw_slot *slot =
            first->edit && first->edit->kind != TRW_EDIT_MEMBER && !slots.items[i].edit
                ? first
                : &slots.items[i];
        trw_overwrite_number(task, slots.edit, file->node, scr->table_at + 4 * i, 4,
                             scr->big_endian, entries[i].offset);
        trw_overwrite_number(task, slots.edit, file->node, models[i].entry_at, 4, scr->big_endian,
                             slot->offset);
    }
    return trw_ok(task);
}
