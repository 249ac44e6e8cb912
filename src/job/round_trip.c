#include "job/round_trip.h"

#include "fit/model/fit_animation.h"
#include "fit/model/match_objects.h"
#include "tree/edit.h"
#include "tree/open.h"

static trw_edit *unedited_member(trw_task *task, const trw_file *file, const trw_entry *entry)
{
    trw_edit edit = {TRW_EDIT_MEMBER, file, entry, entry->node->name,
                     .member.bytes = trw_borrowed_bytes(task, entry->node)};
    return trw_copy(task, &edit, sizeof edit);
}

// ---- A model in which all that the writer stores counts as changed, to what it is ----

static void restate(trw_task *task, trw_model_edit *edit, trw_model_change change)
{
    change.edited_index = change.index;
    change.text = "nothing has changed";
    trw_append(task, &edit->changes, change);
}

static void restate_materials(trw_task *task, trw_model_edit *edit)
{
    edit->fitted.materials = (trw_model){0}.materials;
    for (uint32_t i = 0; i < edit->old.materials.count; i++) {
        trw_material material = edit->old.materials.items[i];
        if (material.extras) {
            material.extras = trw_format_text(task, "%s", material.extras);
            restate(task, edit, (trw_model_change){TRW_MATERIAL_CHANGE, i, .details = 1});
        }
        trw_append(task, &edit->fitted.materials, material);
    }
}

// Those that are loaded on demand may be thousands, which would not fit in memory together.
static void restate_animations(trw_task *task, trw_model_edit *edit)
{
    for (uint32_t i = 0; i < edit->old.animations.count; i++) {
        const trw_animation *old = &edit->old.animations.items[i];
        trw_fitted_animation same = {i, trw_animation_length(old), *old};
        if (old->channels.count)
            restate(task, edit,
                    (trw_model_change){TRW_ANIMATION_CHANGE, i, .details = 1,
                                       .animation = trw_copy(task, &same, sizeof same)});
    }
}

static void restate_placements(trw_task *task, trw_model_edit *edit, trw_is_placed_hook *is_placed)
{
    const trw_matrix *worlds = trw_find_rest_pose(task, &edit->old).placements;
    for (uint32_t i = 0; i < edit->old.objects.count && trw_ok(task); i++) {
        trw_placement same = {i, .world = worlds[i]};
        if (trw_shows_mesh(&edit->old, i) && is_placed(&edit->old, i))
            restate(task, edit,
                    (trw_model_change){TRW_PLACEMENT_CHANGE, i,
                                       .placement = trw_copy(task, &same, sizeof same)});
    }
}

static trw_model_edit unedited_model(trw_task *task, const trw_model *old, const trw_writer *writer)
{
    trw_model_edit edit = {*old, *old, *old, .stores = writer ? writer->stores : 0};
    for (uint32_t i = 0; edit.stores & TRW_MESH_CHANGE && i < old->meshes.count; i++)
        trw_add_mesh_change(task, &edit, i, TRW_NEW_POSITIONS, NULL);
    if (edit.stores & TRW_MATERIAL_CHANGE)
        restate_materials(task, &edit);
    if (edit.stores & TRW_ANIMATION_CHANGE)
        restate_animations(task, &edit);
    if (writer && edit.stores & TRW_PLACEMENT_CHANGE)
        restate_placements(task, &edit, writer->is_placed);
    return edit;
}

// ---- Any asset or container ----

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
        edit.model = unedited_model(task, &old.model, trw_asset_format(file, entry)->writer);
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
