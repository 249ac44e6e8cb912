#include "job/round_trip.h"

#include "tree/edit.h"
#include "tree/open.h"

static trw_edit *unedited_member(trw_task *task, const trw_file *file, const trw_entry *entry)
{
    trw_edit edit = {TRW_EDIT_MEMBER, file, entry, entry->node->name,
                     .member.bytes = trw_borrowed_bytes(task, entry->node)};
    return trw_copy(task, &edit, sizeof edit);
}

static trw_edit *unedited_asset(trw_task *task, const trw_file *file, const trw_entry *entry)
{
    trw_edit edit = {.file = file, .entry = entry, .origin = entry->node->name};
    trw_asset old;
    if (!trw_file_decode(task, file, entry, &old))
        return NULL;
    if (entry->kind == TROWEL_PICTURE) {
        edit.kind = TRW_EDIT_PICTURE;
        edit.picture = (trw_picture_edit){.old = old.picture};
        trw_edited_png repaint = {edit.origin, .picture = edit.picture.old};
        repaint.picture.palette_count = repaint.picture.indices ? 1 : 0;
        trw_append(task, &edit.picture.pngs, repaint);
    } else {
        edit.kind = TRW_EDIT_MODEL;
        edit.model.old = old.model;
        edit.model.fitted = edit.model.old;
        const trw_writer *writer = trw_asset_format(file, entry)->writer;
        bool stores_meshes = writer && writer->stores & TRW_MESH_CHANGE;
        for (uint32_t i = 0; stores_meshes && i < old.model.meshes.count; i++)
            trw_add_mesh_change(task, &edit.model, i, TRW_NEW_POSITIONS, NULL);
    }
    return trw_copy(task, &edit, sizeof edit);
}

// Only the stretch that the patches cover is compared.
static bool leaves_same(trw_task *task, const trw_node *node, trw_patches *patches)
{
    const trw_source *old = trw_node_bytes(task, node);
    const trw_source *changed = old ? trw_apply_patches(task, old, patches) : NULL;
    if (!changed || changed->size != old->size)
        return false;
    const trw_patch *last = &patches->items[patches->count - 1];
    uint64_t start = patches->items->offset;
    old = trw_slice(task, old, start, last->offset + last->size - start);
    changed = trw_slice(task, changed, start, last->offset + last->size - start);
    return old && changed && trw_same_bytes(task, old, changed);
}

static bool change_nothing(trw_task *task, const trw_edits *edits)
{
    typedef struct target {
        const trw_node *node;
        trw_patches patches;
    } target;
    TRW_LIST(target) targets = {0};
    trw_map by_node = {0};
    for (size_t e = 0; e < edits->count; e++) {
        for (size_t i = 0; i < edits->items[e]->patches.count; i++) {
            const trw_file_patch *each = &edits->items[e]->patches.items[i];
            size_t at = trw_map_add(task, &by_node, (uintptr_t)each->node, targets.count);
            if (at == TRW_ABSENT ||
                (at >= targets.count &&
                 !trw_append(task, &targets, (target){.node = each->node})) ||
                !trw_append(task, &targets.items[at].patches, each->patch))
                return false;
        }
    }
    for (size_t i = 0; i < targets.count; i++) {
        if (!leaves_same(task, targets.items[i].node, &targets.items[i].patches))
            return false;
    }
    return true;
}

static trw_round_trip rewrite(trw_task *task, const trw_node *node)
{
    bool is_asset = trw_is_asset(node);
    const trw_file *file = trw_node_open(task, is_asset ? node->container : node);
    const trw_writer *writer = file ? file->format->writer : NULL;
    if (!writer || (!is_asset && !writer->rebuild))
        return TRW_NO_ROUND_TRIP;
    TRW_LIST(trw_edit *) list = {0};
    if (is_asset)
        trw_append(task, &list, unedited_asset(task, file, &file->entries.items[node->entry]));
    for (size_t i = 0; !is_asset && i < file->entries.count; i++) {
        if (file->entries.items[i].kind == TROWEL_FILE)
            trw_append(task, &list, unedited_member(task, file, &file->entries.items[i]));
    }
    trw_edits edits = {list.items, list.count};
    if (!trw_ok(task) || edits.count == 0)
        return TRW_NO_ROUND_TRIP;
    trw_asset_hook *write = is_asset ? trw_hook_for(list.items[0]) : NULL;
    if ((is_asset && !(write && write(task, file, list.items[0]))) ||
        (writer->rebuild && !writer->rebuild(task, file, &edits)))
        return TRW_NO_ROUND_TRIP;
    if (change_nothing(task, &edits))
        return TRW_ROUND_TRIP_SAME;
    return trw_ok(task) ? TRW_ROUND_TRIP_DIFFERS : TRW_NO_ROUND_TRIP;
}

trw_round_trip trw_round_trip_unedited(trw_task *task, const trw_node *node)
{
    trw_task attempt = trw_task_begin(task);
    trw_round_trip outcome = trw_ok(task) ? rewrite(&attempt, node) : TRW_NO_ROUND_TRIP;
    trw_task_abandon(task, &attempt);
    return outcome;
}
