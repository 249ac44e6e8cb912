#include "fit/model/diff_objects.h"

#include "fit/model/names.h"
#include "fit/model/points.h"
#include "fit/model/properties.h"

#define PLACE_TOLERANCE 5e-4F // of the skeleton's size
#define AXES_TOLERANCE 5e-3F

// ---- Bones ----

static bool was_bone(const trw_object_matches *matches, uint32_t old)
{
    return old != TRW_NONE &&
           (matches->old->objects.items[old].is_bone || matches->old_rest.inverse_binds[old]);
}

static uint32_t bone_or_none(const trw_object_matches *matches, uint32_t old)
{
    return was_bone(matches, old) ? old : TRW_NONE;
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
    if (trw_gap(trw_origin_of(was), trw_origin_of(now)) > PLACE_TOLERANCE * size)
        return "has moved";
    if (!matches->new_rest.inverse_binds[object] && trw_axes_gap(was, now) > AXES_TOLERANCE)
        return "is turned or scaled";
    return NULL;
}

static void diff_bones(trw_task *task, trw_model_edit *edit, const trw_object_matches *matches)
{
    float size = 0.01F;
    bool has_any = false;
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
    }
    // A file with no bone at all was exported without the skeleton.
    for (uint32_t i = 0; has_any && i < edit->old.objects.count; i++) {
        if (was_bone(matches, i) && !matches->is_kept[i])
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
