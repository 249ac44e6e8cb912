#include "fit/model/match_objects.h"

#include <string.h>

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

// ---- Placements ----

// Bones stand as they were bound, whatever pose the file shows. Blender imports them in that way.
static trw_matrix local_matrix(const trw_object *object, const trw_matrix *own_inverse_bind,
                               const trw_matrix *parent_inverse_bind)
{
    trw_matrix bind;
    if (own_inverse_bind && parent_inverse_bind && trw_matrix_invert(own_inverse_bind, &bind))
        return trw_matrix_multiply(parent_inverse_bind, &bind);
    return trw_matrix_from(object->transform);
}

static trw_matrix *find_placements(trw_task *task, const trw_model *model)
{
    size_t count = model->objects.count;
    trw_matrix *worlds = trw_new(task, trw_matrix, count);
    const trw_matrix **inverse_binds = trw_new(task, const trw_matrix *, count);
    if (!worlds || !inverse_binds)
        return NULL;
    for (size_t s = 0; s < model->skins.count; s++) {
        const trw_skin *skin = &model->skins.items[s];
        for (size_t j = 0; j < skin->joint_count; j++)
            inverse_binds[skin->joints[j]] = &skin->inverse_binds[j];
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t parent = model->objects.items[i].parent;
        worlds[i] = local_matrix(&model->objects.items[i], inverse_binds[i],
                                 parent == TRW_NONE ? NULL : inverse_binds[parent]);
        if (parent != TRW_NONE)
            worlds[i] = trw_matrix_multiply(&worlds[parent], &worlds[i]);
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t index = model->objects.items[i].skin;
        const trw_skin *skin = index == TRW_NONE ? NULL : &model->skins.items[index];
        if (skin && skin->joint_count)
            worlds[i] = trw_matrix_multiply(&worlds[skin->joints[0]], skin->inverse_binds);
    }
    return worlds;
}

// ---- Roles ----

typedef struct casting {
    trw_task *task;
    trw_cast *cast;
    bool *is_taken;
    uint32_t *firsts; // for the first old object of a name, the first that is not taken
    uint32_t *next;   // of the same name
} casting;

static const char *name_of(const trw_model *model, size_t object, bool by_mesh)
{
    const trw_object *each = &model->objects.items[object];
    return by_mesh ? model->meshes.items[each->mesh].name : each->name;
}

static trw_name_index chain_namesakes(const casting *job, bool by_mesh)
{
    const trw_model *old = job->cast->old;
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

static bool has_same_mesh_name(const trw_cast *cast, size_t object, size_t old)
{
    const char *name = name_of(cast->old, old, true);
    return name && strncmp(name, name_of(cast->edited, object, true), strlen(name)) == 0;
}

// Of the objects with one name: one whose mesh has the right name too, and then the nearest.
static void take_nearest(const casting *job, size_t object, uint32_t *link, double farthest)
{
    const trw_cast *cast = job->cast;
    uint32_t *best = NULL;
    double least = INFINITY;
    for (size_t seen = 0; *link != TRW_NONE && seen < MAX_NAMESAKES && least > 0; seen++) {
        double cost = trw_gap(trw_origin_of(&cast->old_placements[*link]),
                              trw_origin_of(&cast->new_placements[object]));
        cost += has_same_mesh_name(cast, object, *link) ? 0 : 1e9;
        if (!best || cost < least) {
            best = link;
            least = cost;
        }
        link = &job->next[*link];
    }
    if (best && least <= farthest) {
        cast->roles[object] = (trw_object_match){.object = *best};
        job->is_taken[*best] = true;
        *best = job->next[*best];
    }
}

// An object whose name is taken is a copy, and joins the mesh that it was copied from.
static void cast_by_name(const casting *job, bool by_mesh)
{
    const trw_model *edited = job->cast->edited;
    trw_name_index index = chain_namesakes(job, by_mesh);
    // Those that have not moved choose first.
    for (size_t turn = 0; turn < 2 * edited->objects.count && trw_ok(job->task); turn++) {
        size_t i = turn % edited->objects.count;
        trw_object_match *role = &job->cast->roles[i];
        if (role->object != TRW_NONE || !trw_shows_mesh(edited, i))
            continue;
        uint32_t first = trw_look_up_name(&index, name_of(edited, i, by_mesh));
        float rounding =
            1e-4F * (1 + trw_largest_part(trw_origin_of(&job->cast->new_placements[i])));
        if (first != TRW_NONE && turn != i)
            *role = (trw_object_match){first, true};
        if (first != TRW_NONE)
            take_nearest(job, i, &job->firsts[first], turn == i ? rounding : INFINITY);
    }
}

static void index_materials(const casting *job, trw_map *users, bool are_taken)
{
    const trw_model *old = job->cast->old;
    for (size_t i = 0; i < old->objects.count; i++) {
        if (job->is_taken[i] != are_taken || !trw_shows_mesh(old, i))
            continue;
        const trw_mesh *mesh = &old->meshes.items[old->objects.items[i].mesh];
        for (size_t p = 0; p < mesh->primitives.count; p++)
            trw_map_add(job->task, users, mesh->primitives.items[p].material, i);
    }
}

// An object with an unknown name replaces a missing one with its material, or else joins one.
static void cast_by_material(const casting *job)
{
    const trw_cast *cast = job->cast;
    trw_map users = {0};
    index_materials(job, &users, false);
    index_materials(job, &users, true);
    for (size_t i = 0; i < cast->edited->objects.count && trw_ok(job->task); i++) {
        const trw_object *object = &cast->edited->objects.items[i];
        if (cast->roles[i].object != TRW_NONE || !trw_shows_mesh(cast->edited, i))
            continue;
        uint32_t material = cast->edited->meshes.items[object->mesh].primitives.items->material;
        size_t old =
            trw_map_get(&users, material == TRW_NONE ? TRW_NONE : cast->materials[material]);
        if (old == TRW_ABSENT) {
            trw_set_failure(job->task, TROWEL_REFUSED,
                            "the object \"%s\" is new, and has none of the model's materials; give "
                            "it one, join it to one of the model's objects, or delete it",
                            object->name);
            return;
        }
        cast->roles[i] = (trw_object_match){(uint32_t)old, job->is_taken[old]};
        job->is_taken[old] = true;
    }
}

bool trw_cast_objects(trw_task *task, trw_cast *cast)
{
    size_t count = cast->old->objects.count;
    casting job = {task, cast, trw_new(task, bool, count), trw_new(task, uint32_t, count),
                   trw_new(task, uint32_t, count)};
    cast->old_placements = find_placements(task, cast->old);
    cast->new_placements = find_placements(task, cast->edited);
    cast->roles = trw_new(task, trw_object_match, cast->edited->objects.count);
    if (!trw_ok(task))
        return false;
    for (size_t i = 0; i < cast->edited->objects.count; i++)
        cast->roles[i].object = TRW_NONE;
    cast_by_name(&job, false);
    cast_by_name(&job, true);
    cast_by_material(&job);
    return trw_ok(task);
}
