#include "fit/model/match_objects.h"

#include <string.h>

#include "fit/model/diff_materials.h"
#include "fit/model/names.h"
#include "fit/model/points.h"

enum { MAX_NAMESAKES = 1024 }; // that are searched for the nearest

bool trw_shows_mesh(const trw_model *model, size_t object)
{
    uint32_t mesh = model->objects.items[object].mesh;
    for (size_t i = 0; mesh != TRW_NONE && i < model->meshes.items[mesh].primitives.count; i++) {
        if (!trw_primitive_is_empty(&model->meshes.items[mesh].primitives.items[i]))
            return true;
    }
    return false;
}

const char *trw_object_name(const trw_model *model, size_t object)
{
    const char *name = model->objects.items[object].name;
    return name ? name : "";
}

// ---- By a name that only one old object has: bones, groups, and what is animated ----

static void match_unique_names(trw_task *task, trw_object_matches *matches)
{
    const trw_model *old = matches->old;
    const trw_model *edited = matches->edited;
    trw_name_index names = {0};
    bool *is_closed = trw_new(task, bool, old->objects.count); // repeated, or taken
    for (uint32_t i = 0; is_closed && i < old->objects.count; i++) {
        trw_index_name(task, &names, old->objects.items[i].name, i);
        uint32_t first = trw_look_up_name(&names, old->objects.items[i].name);
        if (first < i)
            is_closed[first] = true;
    }
    // Names with no suffix choose first.
    for (size_t turn = 0; is_closed && turn < 2 * edited->objects.count; turn++) {
        size_t i = turn % edited->objects.count;
        const char *name = edited->objects.items[i].name;
        uint32_t found = trw_look_up_name(&names, name);
        if (found == TRW_NONE || is_closed[found] ||
            (turn == i && strcmp(name, trw_object_name(old, found)) != 0))
            continue;
        matches->counterparts[i] = found;
        is_closed[found] = true;
    }
}

// ---- Objects that show meshes ----

typedef struct matcher {
    trw_task *task;
    trw_object_matches *matches;
    bool *is_taken;
    uint32_t *firsts; // for the first old object of a name, the first that is not taken
    uint32_t *next;   // of the same name
} matcher;

static const char *name_of(const trw_model *model, size_t object, bool by_mesh)
{
    const trw_object *each = &model->objects.items[object];
    return by_mesh ? model->meshes.items[each->mesh].name : each->name;
}

static trw_name_index chain_namesakes(const matcher *job, bool by_mesh)
{
    const trw_model *old = job->matches->old;
    trw_name_index index = {0};
    for (uint32_t i = 0; i < old->objects.count; i++) {
        job->firsts[i] = TRW_NONE;
        if (trw_shows_mesh(old, i))
            trw_index_name(job->task, &index, name_of(old, i, by_mesh), i);
    }
    for (uint32_t i = (uint32_t)old->objects.count; i-- > 0 && trw_ok(job->task);) {
        if (job->is_taken[i] || !trw_shows_mesh(old, i))
            continue;
        uint32_t *first = &job->firsts[trw_look_up_name(&index, name_of(old, i, by_mesh))];
        job->next[i] = *first;
        *first = i;
    }
    return index;
}

static bool has_same_mesh_name(const trw_object_matches *matches, size_t object, size_t old)
{
    const char *name = name_of(matches->old, old, true);
    return name && strncmp(name, name_of(matches->edited, object, true), strlen(name)) == 0;
}

// Of the objects with one name: one whose mesh has the right name too, and then the nearest.
static void take_nearest(const matcher *job, size_t object, uint32_t *link, double farthest)
{
    const trw_object_matches *matches = job->matches;
    uint32_t *best = NULL;
    double least = INFINITY;
    for (size_t seen = 0; *link != TRW_NONE && seen < MAX_NAMESAKES && least > 0; seen++) {
        double cost = trw_gap(trw_origin_of(&matches->old_rest.placements[*link]),
                              trw_origin_of(&matches->new_rest.placements[object]));
        cost += has_same_mesh_name(matches, object, *link) ? 0 : 1e9;
        if (!best || cost < least) {
            best = link;
            least = cost;
        }
        link = &job->next[*link];
    }
    if (best && least <= farthest) {
        matches->of_object[object] = (trw_object_match){.object = *best};
        job->is_taken[*best] = true;
        *best = job->next[*best];
    }
}

// An object whose name is taken is a copy, and joins the mesh that it was copied from.
static void match_by_name(const matcher *job, bool by_mesh)
{
    const trw_model *edited = job->matches->edited;
    trw_name_index index = chain_namesakes(job, by_mesh);
    // Those that have not moved choose first.
    for (size_t turn = 0; turn < 2 * edited->objects.count && trw_ok(job->task); turn++) {
        size_t i = turn % edited->objects.count;
        trw_object_match *match = &job->matches->of_object[i];
        if (match->object != TRW_NONE || !trw_shows_mesh(edited, i))
            continue;
        uint32_t first = trw_look_up_name(&index, name_of(edited, i, by_mesh));
        float rounding =
            1e-4F * (1 + trw_largest_part(trw_origin_of(&job->matches->new_rest.placements[i])));
        if (first != TRW_NONE && turn != i)
            *match = (trw_object_match){first, true};
        if (first != TRW_NONE)
            take_nearest(job, i, &job->firsts[first], turn == i ? rounding : INFINITY);
    }
}

static void index_materials(const matcher *job, trw_map *users, bool are_taken)
{
    const trw_model *old = job->matches->old;
    for (size_t i = 0; i < old->objects.count; i++) {
        if (job->is_taken[i] != are_taken || !trw_shows_mesh(old, i) ||
            old->objects.items[i].is_lower_detail)
            continue;
        const trw_mesh *mesh = &old->meshes.items[old->objects.items[i].mesh];
        for (size_t p = 0; p < mesh->primitives.count; p++)
            trw_map_add(job->task, users, mesh->primitives.items[p].material, i);
    }
}

// A mesh without a skin would drop the weights of what joins it.
static size_t skinned_or(const trw_model *model, size_t object)
{
    for (size_t i = 0; model->objects.items[object].skin == TRW_NONE && i < model->objects.count;
         i++) {
        if (model->objects.items[i].skin != TRW_NONE && trw_shows_mesh(model, i))
            object = i;
    }
    return object;
}

// An object with an unknown name replaces a missing one with its material, or else joins one.
static void match_by_material(const matcher *job)
{
    const trw_object_matches *matches = job->matches;
    trw_map users = {0};
    index_materials(job, &users, false);
    index_materials(job, &users, true);
    for (size_t i = 0; i < matches->edited->objects.count && trw_ok(job->task); i++) {
        const trw_object *object = &matches->edited->objects.items[i];
        if (matches->of_object[i].object != TRW_NONE || !trw_shows_mesh(matches->edited, i))
            continue;
        uint32_t material = matches->edited->meshes.items[object->mesh].primitives.items->material;
        material = material == TRW_NONE ? TRW_NONE : matches->materials[material];
        size_t old = trw_map_get(&users, trw_original_material(matches->old, material));
        if (old != TRW_ABSENT && object->skin != TRW_NONE)
            old = skinned_or(matches->old, old);
        if (old == TRW_ABSENT) {
            trw_set_failure(job->task, TROWEL_REFUSED,
                            "the object \"%s\" is new, and has none of the model's materials; give "
                            "it one, join it to one of the model's objects, or delete it",
                            object->name);
            return;
        }
        matches->of_object[i] = (trw_object_match){(uint32_t)old, job->is_taken[old]};
        job->is_taken[old] = true;
    }
}

static void carry_meshes_with_bones(trw_task *task, trw_object_matches *matches)
{
    const trw_model *old = matches->old;
    trw_vec3 *shifts = trw_new(task, trw_vec3, old->objects.count);
    for (size_t i = 0; shifts && i < matches->edited->objects.count; i++) {
        uint32_t bone = matches->counterparts[i];
        if (bone != TRW_NONE && old->objects.items[bone].is_bone)
            shifts[bone] = trw_subtract(trw_origin_of(&matches->new_rest.worlds[i]),
                                        trw_origin_of(&matches->old_rest.worlds[bone]));
    }
    for (size_t i = 0; shifts && i < old->objects.count; i++) {
        const trw_object *object = &old->objects.items[i];
        if (object->mesh == TRW_NONE || object->skin != TRW_NONE || object->parent == TRW_NONE)
            continue;
        trw_matrix *placement = &matches->old_rest.placements[i];
        trw_vec3 origin = trw_add(trw_origin_of(placement), shifts[object->parent]);
        memcpy(placement->m + 12, &origin, sizeof origin);
    }
}

bool trw_match_objects(trw_task *task, trw_object_matches *matches)
{
    const trw_model *edited = matches->edited;
    size_t count = matches->old->objects.count;
    matches->is_kept = trw_new(task, bool, count);
    matcher job = {task, matches, matches->is_kept, trw_new(task, uint32_t, count),
                   trw_new(task, uint32_t, count)};
    matches->of_object = trw_new(task, trw_object_match, edited->objects.count);
    matches->counterparts = trw_new(task, uint32_t, edited->objects.count);
    if (!trw_ok(task))
        return false;
    for (size_t i = 0; i < edited->objects.count; i++)
        matches->counterparts[i] = matches->of_object[i].object = TRW_NONE;
    match_unique_names(task, matches);
    matches->old_rest = trw_find_rest_pose(task, matches->old);
    matches->new_rest = trw_find_edited_rest_pose(task, matches->old, edited, matches->counterparts,
                                                  matches->is_bound_in_world);
    if (!trw_ok(task))
        return false;
    if (matches->moves_bones)
        carry_meshes_with_bones(task, matches);
    match_by_name(&job, false);
    match_by_name(&job, true);
    match_by_material(&job);
    for (size_t i = 0; i < edited->objects.count; i++) {
        uint32_t *counterpart = &matches->counterparts[i];
        if (trw_shows_mesh(edited, i))
            *counterpart = matches->of_object[i].is_extra ? TRW_NONE : matches->of_object[i].object;
        else if (*counterpart != TRW_NONE && !trw_shows_mesh(matches->old, *counterpart))
            matches->is_kept[*counterpart] = true;
    }
    return trw_ok(task);
}
