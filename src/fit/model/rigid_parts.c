#include "fit/model/rigid_parts.h"

#include <string.h>

#include "fit/model/diff_mesh.h"
#include "fit/model/to_old_space.h"

// For each object, the nearest of those that `bones` gives for it and its ancestors.
static void inherit_bones(const trw_model *model, uint32_t *bones)
{
    for (size_t i = 0; i < model->objects.count; i++) {
        uint32_t parent = model->objects.items[i].parent;
        if (bones[i] == TRW_NONE && parent != TRW_NONE)
            bones[i] = bones[parent];
    }
}

static uint32_t bone_or_none(const trw_object_matches *matches, uint32_t old)
{
    return trw_is_bone(matches->old, &matches->old_rest, old) ? old : TRW_NONE;
}

// The bone keeps its axes, wherever it has gone.
static trw_matrix world_of_bone(const trw_object_matches *matches, uint32_t bone)
{
    trw_matrix world = matches->old_rest.worlds[bone];
    for (size_t i = 0; matches->moves_bones && i < matches->edited->objects.count; i++) {
        if (matches->counterparts[i] == bone)
            memcpy(world.m + 12, matches->new_rest.worlds[i].m + 12, sizeof(trw_vec3));
    }
    return world;
}

// Lets the writer store the change that was added last.
static void attach_part(trw_task *task, trw_model_edit *edit, trw_object_matches *matches,
                        uint32_t object, uint32_t bone)
{
    trw_placement part = {matches->of_object[object].object, world_of_bone(matches, bone),
                          .bone = bone};
    const trw_mesh *old = &edit->old.meshes.items[edit->old.objects.items[part.source].mesh];
    trw_matrix movement;
    if (!trw_ok(task) || !trw_matrix_invert(&part.world, &movement))
        return;
    movement = trw_matrix_multiply(&movement, &matches->new_rest.placements[object]);
    trw_task scratch = trw_task_begin(task);
    trw_flat_mesh flat = {.morph_count = old->morph_count};
    trw_mesh_diff diff = {0};
    if (trw_to_old_space(&scratch, matches, object, &movement, &flat))
        diff = trw_diff_mesh(task, &scratch, old, &flat);
    if (!trw_task_join(task, &scratch))
        return;
    part.own_mesh = trw_copy(task, diff.details ? &diff.fitted : old, sizeof *old);
    part.has_new_faces = diff.new_topology != NULL;
    trw_model_change *change = &edit->changes.items[trw_last(edit->changes)];
    change->index = TRW_NONE;
    change->placement = trw_copy(task, &part, sizeof part);
    matches->of_object[object].object = matches->counterparts[object] = TRW_NONE;
}

void trw_diff_rigid_parts(trw_task *task, trw_model_edit *edit, trw_object_matches *matches)
{
    uint32_t *was = trw_new(task, uint32_t, edit->old.objects.count);
    uint32_t *now = trw_new(task, uint32_t, edit->edited.objects.count);
    if (!was || !now)
        return;
    bool has_bones = false;
    for (uint32_t i = 0; i < edit->old.objects.count; i++)
        was[i] = bone_or_none(matches, i);
    for (uint32_t i = 0; i < edit->edited.objects.count; i++) {
        now[i] = bone_or_none(matches, matches->counterparts[i]);
        has_bones |= now[i] != TRW_NONE;
    }
    inherit_bones(&edit->old, was);
    inherit_bones(&edit->edited, now);
    for (uint32_t i = 0; has_bones && i < edit->edited.objects.count; i++) {
        trw_object_match match = matches->of_object[i];
        if (match.object == TRW_NONE || edit->old.objects.items[match.object].skin != TRW_NONE ||
            now[i] == was[match.object] ||
            (now[i] == TRW_NONE && (match.is_extra || edit->is_optimized)))
            continue;
        trw_add_change(task, edit, TRW_PLACEMENT_CHANGE, match.is_extra ? TRW_NONE : match.object,
                       i, "the object \"%s\" hangs on another bone than the game's mesh \"%s\"",
                       edit->edited.objects.items[i].name,
                       trw_object_name(&edit->old, match.object));
        if (edit->stores & TRW_PLACEMENT_CHANGE && edit->stores & TRW_ATTACHMENTS &&
            now[i] != TRW_NONE)
            attach_part(task, edit, matches, i, now[i]);
    }
}
