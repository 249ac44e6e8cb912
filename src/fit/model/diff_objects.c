#include "fit/model/diff_objects.h"

#include <string.h>

#include "fit/model/diff_empties.h"
#include "fit/model/names.h"
#include "fit/model/points.h"
#include "fit/model/properties.h"
#include "fit/model/refusal.h"

#define PLACE_TOLERANCE 5e-4F // of the skeleton's size
#define AXES_TOLERANCE 5e-3F

// ---- Bones ----

static const char HAS_MOVED[] = "has moved";
static const char IS_TURNED[] = "is turned";

static bool was_bone(const trw_object_matches *matches, uint32_t old)
{
    return trw_is_bone(matches->old, &matches->old_rest, old);
}

static uint32_t bone_or_none(const trw_object_matches *matches, uint32_t old)
{
    return was_bone(matches, old) ? old : TRW_NONE;
}

static bool has_children(const trw_model *model, uint32_t object)
{
    for (size_t i = object + 1; i < model->objects.count; i++) {
        if (model->objects.items[i].parent == object)
            return true;
    }
    return false;
}

// Blender turns joints to point at their children, so only their places count.
static const char *find_bone_change(const trw_object_matches *matches, uint32_t object, float size)
{
    uint32_t old = matches->counterparts[object];
    uint32_t parent = matches->edited->objects.items[object].parent;
    const trw_matrix *was = &matches->old_rest.worlds[old];
    const trw_matrix *now = &matches->new_rest.worlds[object];
    if (bone_or_none(matches, parent == TRW_NONE ? TRW_NONE : matches->counterparts[parent]) !=
        bone_or_none(matches, matches->old->objects.items[old].parent))
        return "has another parent";
    bool has_moved = trw_gap(trw_origin_of(was), trw_origin_of(now)) > PLACE_TOLERANCE * size;
    if (matches->new_rest.inverse_binds[object])
        return has_moved ? HAS_MOVED : NULL;
    // One that is no joint grows with the skeleton, as when that is scaled.
    trw_transform before;
    trw_transform after;
    trw_matrix_split(was, &before);
    bool is_even = trw_matrix_split(now, &after);
    float growth = has_moved ? after.scale.y / before.scale.y : 1;
    is_even &= trw_gap(after.scale, trw_scale(before.scale, growth)) <=
               AXES_TOLERANCE * trw_largest_part(after.scale);
    after.scale = before.scale;
    trw_matrix unscaled = trw_matrix_from(after);
    if (trw_axes_gap(was, is_even ? &unscaled : now) <= AXES_TOLERANCE)
        return has_moved ? HAS_MOVED : NULL;
    return is_even && !has_children(matches->old, old) ? IS_TURNED : "is turned or scaled";
}

static trw_vec4 turn_within(const trw_matrix *parent, const trw_matrix *world)
{
    trw_matrix local = *world;
    trw_transform parts;
    if (parent && trw_matrix_invert(parent, &local))
        local = trw_matrix_multiply(&local, world);
    trw_matrix_split(&local, &parts);
    return parts.rotation;
}

// Gives the fitted model the bones' new places. They keep their axes, and carry their meshes.
static void move_bones(trw_task *task, trw_model_edit *edit, const trw_object_matches *matches)
{
    size_t count = edit->old.objects.count;
    trw_matrix *worlds = trw_copy(task, matches->old_rest.worlds, count * sizeof *worlds);
    trw_object *objects = trw_copy(task, edit->fitted.objects.items, count * sizeof *objects);
    trw_skin *skins = trw_copy(task, edit->old.skins.items, edit->old.skins.count * sizeof *skins);
    bool *has_moved = trw_new(task, bool, count);
    if (!trw_ok(task))
        return;
    for (size_t i = 0; i < edit->changes.count; i++) {
        const trw_model_change *change = &edit->changes.items[i];
        if (change->what != TRW_BONE_CHANGE || !change->details)
            continue;
        has_moved[change->index] = true;
        memcpy(worlds[change->index].m + 12, matches->new_rest.worlds[change->edited_index].m + 12,
               sizeof(trw_vec3));
        uint32_t parent = objects[change->index].parent;
        if (change->needs & TRW_ATTACHMENTS)
            objects[change->index].transform.rotation =
                turn_within(parent == TRW_NONE ? NULL : &worlds[parent],
                            &matches->new_rest.worlds[change->edited_index]);
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t parent = objects[i].parent;
        trw_matrix back = trw_matrix_from(TRW_NO_TRANSFORM);
        if (objects[i].mesh != TRW_NONE)
            continue;
        if (parent == TRW_NONE
                ? has_moved[i]
                : (has_moved[i] || has_moved[parent]) && trw_matrix_invert(&worlds[parent], &back))
            objects[i].transform.translation = trw_matrix_apply(&back, trw_origin_of(&worlds[i]));
    }
    for (size_t s = 0; s < edit->old.skins.count; s++) {
        trw_skin *skin = &skins[s];
        skin->inverse_binds =
            trw_copy(task, skin->inverse_binds, skin->joint_count * sizeof(trw_matrix));
        for (size_t j = 0; skin->inverse_binds && j < skin->joint_count; j++) {
            uint32_t joint = skin->joints[j];
            trw_matrix back;
            if (!has_moved[joint] || !trw_matrix_invert(&worlds[joint], &back))
                continue;
            // The old one may hold a scale that the rest pose lacks.
            back = trw_matrix_multiply(&back, &matches->old_rest.worlds[joint]);
            skin->inverse_binds[j] = trw_matrix_multiply(&back, &skin->inverse_binds[j]);
        }
    }
    edit->fitted.objects.items = objects;
    edit->fitted.objects.capacity = count;
    edit->fitted.skins.items = skins;
    edit->fitted.skins.capacity = edit->old.skins.count;
}

static void diff_bones(trw_task *task, trw_model_edit *edit, const trw_object_matches *matches)
{
    float size = 0.01F;
    bool has_any = false;
    bool any_has_moved = false;
    for (uint32_t i = 0; i < edit->old.objects.count; i++) {
        if (was_bone(matches, i)) {
            size = fmaxf(size, trw_largest_part(trw_origin_of(&matches->old_rest.worlds[i])));
            has_any |= matches->is_kept[i];
        }
    }
    for (uint32_t i = 0; i < edit->edited.objects.count; i++) {
        uint32_t old = matches->counterparts[i];
        const char *name = edit->edited.objects.items[i].name;
        const char *change = was_bone(matches, old) ? find_bone_change(matches, i, size) : NULL;
        if (old == TRW_NONE && matches->new_rest.inverse_binds[i])
            change = "is new";
        if (change)
            trw_add_change(task, edit, TRW_BONE_CHANGE, old, i, "the bone \"%s\" %s", name, change);
        if (change == HAS_MOVED || change == IS_TURNED)
            trw_mark_fitted_for(task, edit, change == IS_TURNED ? TRW_ATTACHMENTS : 0);
        any_has_moved |= change == HAS_MOVED || change == IS_TURNED;
    }
    if (any_has_moved)
        move_bones(task, edit, matches);
    // A file with no bone at all was exported without the skeleton.
    for (uint32_t i = 0; has_any && i < edit->old.objects.count; i++) {
        if (was_bone(matches, i) && !matches->is_kept[i] &&
            (!edit->is_optimized || matches->old_rest.inverse_binds[i]))
            trw_add_change(task, edit, TRW_BONE_CHANGE, i, TRW_NONE,
                           "the bone \"%s\" is deleted or renamed", trw_object_name(&edit->old, i));
    }
}

// ---- Names and properties ----

// Blender may name an object after its mesh. An object with other faces and another mesh name has
// taken the old one's place, and is not that one renamed.
static bool is_renamed(const trw_model_edit *edit, const trw_object *old, const trw_object *now)
{
    if (old->mesh == TRW_NONE || now->mesh == TRW_NONE || !old->name || !*old->name || !*now->name)
        return false;
    const char *mesh_name = edit->old.meshes.items[old->mesh].name;
    const trw_model_change *change = trw_change_of_mesh(edit, old->mesh);
    return !trw_is_same_name(old->name, now->name) && !trw_is_same_name(mesh_name, now->name) &&
           (!change || !change->new_topology ||
            trw_is_same_name(mesh_name, edit->edited.meshes.items[now->mesh].name));
}

void trw_diff_objects(trw_task *task, trw_model_edit *edit, const trw_object_matches *matches)
{
    diff_bones(task, edit, matches);
    trw_diff_empties(task, edit, matches);
    for (uint32_t i = 0; i < edit->edited.objects.count; i++) {
        uint32_t index = matches->counterparts[i];
        if (index == TRW_NONE)
            continue;
        const trw_object *old = &edit->old.objects.items[index];
        const trw_object *now = &edit->edited.objects.items[i];
        const char *property = trw_find_changed_property(task, old->extras, now->extras);
        if (property)
            trw_add_change(task, edit, TRW_PROPERTY_CHANGE, index, i,
                           "the object \"%s\" has a new value for the custom property \"%s\"",
                           now->name, property);
        if (is_renamed(edit, old, now))
            trw_add_change(task, edit, TRW_NAME_CHANGE, index, i,
                           "the object \"%s\" is renamed to \"%s\"", old->name, now->name);
    }
}
