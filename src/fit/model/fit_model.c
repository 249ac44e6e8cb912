#include "fit/model/fit_model.h"

#include <float.h>

#include "fit/model/diff_mesh.h"
#include "fit/model/names.h"
#include "fit/model/points.h"
#include "fit/model/to_old_space.h"

// The edited objects that stand for one old mesh.
typedef struct troupe {
    TRW_LIST(uint32_t) objects;
    size_t old_count; // how many showed it before
} troupe;

typedef struct remodeler {
    trw_task *task;
    trw_cast cast;
    trw_model *fitted;
    trw_mesh_change *changes;
    size_t *showings;  // for each edited mesh, how many objects show it
    bool *is_followed; // likewise
    size_t misplaced;  // copies of shared meshes that have moved or are gone
} remodeler;

uint32_t *trw_match_materials(trw_task *task, const trw_model *old, const trw_model *edited)
{
    trw_name_index names = {0};
    for (uint32_t i = 0; i < old->materials.count; i++)
        trw_index_name(task, &names, old->materials.items[i].name, i);
    uint32_t *materials = trw_new(task, uint32_t, edited->materials.count);
    for (size_t i = 0; materials && i < edited->materials.count; i++)
        materials[i] = trw_look_up_name(&names, edited->materials.items[i].name);
    return materials;
}

// Gives whether the objects, taken together, differ from the mesh.
static bool follow(remodeler *job, size_t mesh, const uint32_t *objects, size_t count,
                   bool may_move)
{
    const trw_mesh *old = &job->cast.old->meshes.items[mesh];
    trw_task scratch = trw_task_begin(job->task);
    trw_flat_mesh soup = {.morph_count = old->morph_count};
    for (size_t i = 0; i < count && trw_ok(&scratch); i++) {
        trw_matrix movement;
        bool has_moved = may_move && trw_find_movement(&job->cast, objects[i], &movement);
        if (!trw_carry_object(&scratch, &job->cast, objects[i], has_moved ? &movement : NULL,
                              &soup))
            break;
    }
    trw_mesh_change change = {0};
    if (trw_ok(&scratch) &&
        trw_follow_mesh(job->task, &scratch, old, &soup, &job->fitted->meshes.items[mesh],
                        &change) &&
        change.what)
        job->changes[mesh] = change;
    return trw_task_join(job->task, &scratch) && change.what;
}

// The game stores a shared mesh once, so only one version of it can go back, and no placement.
static void follow_shared(remodeler *job, size_t mesh, const troupe *all)
{
    const char *changed = NULL;
    job->misplaced += all->old_count - TRW_MIN(all->objects.count, all->old_count);
    for (size_t i = 0; i < all->objects.count && trw_ok(job->task); i++) {
        uint32_t number = all->objects.items[i];
        const trw_object *object = &job->cast.edited->objects.items[number];
        if (job->cast.roles[number].is_extra)
            trw_set_failure(
                job->task, TROWEL_REFUSED,
                "the object \"%s\" is new, and the mesh that it would join is shown %zu "
                "times; edit that mesh itself",
                object->name, all->old_count);
        bool is_shared = job->showings[object->mesh] > 1;
        trw_matrix movement;
        job->misplaced += is_shared && trw_find_movement(&job->cast, number, &movement);
        if (job->is_followed[object->mesh] || !follow(job, mesh, &number, 1, !is_shared)) {
            job->is_followed[object->mesh] = true;
            continue;
        }
        if (changed)
            trw_set_failure(job->task, TROWEL_REFUSED,
                            "\"%s\" and \"%s\" are one mesh in the game, and each changes it in "
                            "its own way",
                            changed, object->name);
        changed = object->name;
        job->is_followed[object->mesh] = true;
    }
}

static bool gather_troupes(remodeler *job, troupe *troupes)
{
    const trw_cast *cast = &job->cast;
    for (size_t i = 0; i < cast->old->objects.count; i++) {
        if (trw_shows_mesh(cast->old, i))
            troupes[cast->old->objects.items[i].mesh].old_count++;
    }
    bool shows_any = false;
    for (uint32_t i = 0; i < cast->edited->objects.count; i++) {
        uint32_t role = cast->roles[i].object;
        if (role == TRW_NONE)
            continue;
        shows_any = true;
        job->showings[cast->edited->objects.items[i].mesh]++;
        trw_append(job->task, &troupes[cast->old->objects.items[role].mesh].objects, i);
    }
    for (size_t m = 0; !shows_any && m < cast->old->meshes.count; m++) {
        if (trw_triangle_count(&cast->old->meshes.items[m]))
            return trw_fail(job->task, TROWEL_REFUSED,
                            "it holds no mesh; export the whole scene, and not a selection");
    }
    return trw_ok(job->task);
}

bool trw_fit_model(trw_task *task, const trw_model *old, const trw_model *edited, trw_model *fitted,
                   trw_mesh_change *changes)
{
    remodeler job = {task,
                     {old, edited, .materials = trw_match_materials(task, old, edited)},
                     fitted,
                     .changes = changes};
    job.showings = trw_new(task, size_t, edited->meshes.count);
    job.is_followed = trw_new(task, bool, edited->meshes.count);
    troupe *troupes = trw_new(task, troupe, old->meshes.count);
    *fitted = *old;
    fitted->meshes.items = trw_copy(task, old->meshes.items, old->meshes.count * sizeof(trw_mesh));
    fitted->meshes.capacity = old->meshes.count;
    if (!trw_ok(task) || !trw_cast_objects(task, &job.cast) || !gather_troupes(&job, troupes))
        return false;
    for (size_t m = 0; m < old->meshes.count && trw_ok(task); m++) {
        const troupe *all = &troupes[m];
        changes[m] = (trw_mesh_change){0};
        if (all->old_count > 1 && all->objects.count)
            follow_shared(&job, m, all);
        else if (all->old_count)
            follow(&job, m, all->objects.items, all->objects.count, true);
    }
    if (job.misplaced)
        trw_warn(task,
                 "%zu of the copies of shared meshes were moved or deleted, which cannot go back",
                 job.misplaced);
    return trw_ok(task);
}

// ---- Reading back ----

size_t trw_triangle_count(const trw_mesh *mesh)
{
    size_t count = 0;
    for (size_t i = 0; i < mesh->primitives.count; i++)
        count += mesh->primitives.items[i].index_count / 3;
    return count;
}

// The middle of a face, unless it is so thin that rounding may have done away with it.
static bool find_middle(const trw_flat_mesh *soup, size_t face, float least, trw_vec3 *middle)
{
    const uint32_t *corners = soup->faces.items[face].corners;
    bool is_broad = true;
    *middle = (trw_vec3){0};
    for (size_t k = 0; k < 3; k++) {
        trw_vec3 position = soup->vertices.items[corners[k]].position;
        *middle = trw_add(*middle, trw_scale(position, 1.0F / 3));
        is_broad &= trw_gap(position, soup->vertices.items[corners[(k + 1) % 3]].position) >= least;
    }
    return is_broad;
}

static size_t count_missing(trw_task *task, const trw_flat_mesh *these, const trw_flat_mesh *among,
                            float tolerance)
{
    trw_point_set middles = {task, .tolerance = tolerance};
    trw_vec3 middle;
    for (size_t f = 0; f < among->faces.count; f++) {
        find_middle(among, f, 0, &middle);
        trw_point_set_add(&middles, middle);
    }
    size_t missing = 0;
    for (size_t f = 0; f < these->faces.count; f++)
        missing += find_middle(these, f, tolerance, &middle) &&
                   trw_point_set_find(&middles, middle, 2) == TRW_NONE;
    return missing;
}

bool trw_require_same_surface(trw_task *task, const trw_mesh *wanted, const trw_mesh *stored)
{
    enum { COARSEST_STEPS = 128 }; // across a mesh, as with positions of one byte
    trw_task scratch = trw_task_begin(task);
    float reach;
    float tolerance = fmaxf(trw_mesh_extent(wanted, &reach) / COARSEST_STEPS, FLT_MIN);
    trw_flat_mesh first = trw_soup_of(&scratch, wanted);
    trw_flat_mesh second = trw_soup_of(&scratch, stored);
    size_t missing = count_missing(&scratch, &first, &second, tolerance);
    size_t surplus = count_missing(&scratch, &second, &first, tolerance);
    if (missing || surplus)
        trw_set_failure(&scratch, TROWEL_REFUSED,
                        "the mesh \"%s\" lacks %zu of the edit's triangles, and has %zu others",
                        wanted->name ? wanted->name : "", missing, surplus);
    return trw_task_join(task, &scratch);
}
