#include "fit/model/fit_model.h"

#include <string.h>

#include "fit/model/diff_animations.h"
#include "fit/model/diff_materials.h"
#include "fit/model/diff_mesh.h"
#include "fit/model/diff_objects.h"
#include "fit/model/to_old_space.h"

typedef TRW_LIST(uint32_t) object_list;

// The objects that show one old mesh.
typedef struct mesh_users {
    object_list old;
    object_list edited;
} mesh_users;

typedef struct fitter {
    trw_task *task;
    trw_model_edit *edit;
    trw_object_matches matches;
    size_t *user_counts; // for each edited mesh
    size_t *compared_to; // likewise: the old mesh that it was last compared to, plus one
} fitter;

// What the objects, taken together, make of the mesh.
static trw_mesh_diff diff(const fitter *job, size_t mesh, const uint32_t *objects, size_t count,
                          bool may_move)
{
    const trw_mesh *old = &job->edit->old.meshes.items[mesh];
    trw_task scratch = trw_task_begin(job->task);
    trw_flat_mesh flat = {.morph_count = old->morph_count};
    for (size_t i = 0; i < count && trw_ok(&scratch); i++) {
        trw_matrix movement;
        bool has_moved = may_move && trw_find_movement(&job->matches, objects[i], &movement);
        if (!trw_to_old_space(&scratch, &job->matches, objects[i], has_moved ? &movement : NULL,
                              &flat))
            break;
    }
    trw_mesh_diff found = {0};
    if (trw_ok(&scratch))
        found = trw_diff_mesh(job->task, &scratch, old, &flat);
    return trw_task_join(job->task, &scratch) ? found : (trw_mesh_diff){0};
}

static void take_diff(const fitter *job, uint32_t mesh, trw_mesh_diff found)
{
    if (!found.details)
        return;
    job->edit->fitted.meshes.items[mesh] = found.fitted;
    trw_add_mesh_change(job->task, job->edit, mesh, found.details, found.new_topology);
}

// ---- Meshes that are shown many times ----

static bool have_same_items(const void *a, const void *b, size_t size)
{
    return a && b ? memcmp(a, b, size) == 0 : a == b;
}

static bool is_same_diff(const trw_mesh_diff *first, const trw_mesh_diff *second)
{
    bool is_same = first->details == second->details &&
                   first->fitted.primitives.count == second->fitted.primitives.count;
    for (size_t p = 0; is_same && p < first->fitted.primitives.count; p++) {
        const trw_primitive *a = &first->fitted.primitives.items[p];
        const trw_primitive *b = &second->fitted.primitives.items[p];
        size_t count = a->vertex_count;
        is_same = a->material == b->material && count == b->vertex_count &&
                  a->index_count == b->index_count &&
                  have_same_items(a->indices, b->indices, a->index_count * sizeof *a->indices) &&
                  have_same_items(a->positions, b->positions, count * sizeof *a->positions) &&
                  have_same_items(a->normals, b->normals, count * sizeof *a->normals) &&
                  have_same_items(a->uvs[0], b->uvs[0], count * sizeof *a->uvs[0]) &&
                  have_same_items(a->uvs[1], b->uvs[1], count * sizeof *a->uvs[1]) &&
                  have_same_items(a->colors, b->colors, count * sizeof *a->colors);
    }
    return is_same;
}

static void note_placement(const fitter *job, uint32_t object, const char *verb, size_t count)
{
    trw_object_match match = job->matches.of_object[object];
    trw_add_change(job->task, job->edit, TRW_PLACEMENT_CHANGE,
                   match.is_extra ? TRW_NONE : match.object, object,
                   "the object \"%s\" %s, and its mesh is shown %zu times",
                   job->edit->edited.objects.items[object].name, verb, count);
}

// The game stores such a mesh once, so it takes the version that most of the copies show.
static void diff_shared(const fitter *job, uint32_t mesh, const mesh_users *users)
{
    size_t count = users->old.count;
    trw_mesh_diff chosen = {0};
    uint32_t chosen_object = TRW_NONE;
    size_t chosen_votes = 0;
    for (size_t i = 0; i < users->edited.count && trw_ok(job->task); i++) {
        uint32_t object = users->edited.items[i];
        uint32_t shown = job->edit->edited.objects.items[object].mesh;
        bool is_shared = job->user_counts[shown] > 1;
        trw_matrix movement;
        if (job->matches.of_object[object].is_extra) {
            note_placement(job, object, "is new", count);
            continue;
        }
        if (is_shared && trw_find_movement(&job->matches, object, &movement))
            note_placement(job, object, "has moved", count);
        if (job->compared_to[shown] == mesh + 1)
            continue;
        job->compared_to[shown] = mesh + 1;
        trw_mesh_diff own = diff(job, mesh, &object, 1, !is_shared);
        size_t votes = 2 * job->user_counts[shown] + !own.details; // a tie goes to the unchanged
        if (chosen_votes && !is_same_diff(&own, &chosen))
            note_placement(job, votes > chosen_votes ? chosen_object : object,
                           "now differs from the other copies", count);
        if (votes > chosen_votes) {
            chosen = own;
            chosen_object = object;
            chosen_votes = votes;
        }
    }
    take_diff(job, mesh, chosen);
    for (size_t i = 0; i < count; i++) {
        uint32_t old = users->old.items[i];
        if (!job->matches.is_kept[old])
            trw_add_change(job->task, job->edit, TRW_PLACEMENT_CHANGE, old, TRW_NONE,
                           "one of the %zu copies of \"%s\" is deleted", count,
                           trw_object_name(&job->edit->old, old));
    }
}

// ---- The whole ----

static bool gather_users(const fitter *job, mesh_users *users)
{
    const trw_model *old = &job->edit->old;
    const trw_model *edited = &job->edit->edited;
    bool shows_any = false;
    bool shows_lower_detail = false;
    for (uint32_t i = 0; i < edited->objects.count; i++) {
        uint32_t match = job->matches.of_object[i].object;
        if (match == TRW_NONE)
            continue;
        shows_any = true;
        shows_lower_detail |= old->objects.items[match].is_lower_detail;
        job->user_counts[edited->objects.items[i].mesh]++;
        trw_append(job->task, &users[old->objects.items[match].mesh].edited, i);
    }
    // A file with none of the lower levels of detail was written without them.
    for (uint32_t i = 0; i < old->objects.count; i++) {
        if (trw_shows_mesh(old, i) &&
            (shows_lower_detail || !old->objects.items[i].is_lower_detail))
            trw_append(job->task, &users[old->objects.items[i].mesh].old, i);
    }
    for (size_t m = 0; !shows_any && m < old->meshes.count; m++) {
        if (trw_triangle_count(&old->meshes.items[m]))
            return trw_fail(job->task, TROWEL_REFUSED,
                            "it holds no mesh; export the whole scene, and not a selection");
    }
    return trw_ok(job->task);
}

bool trw_fit_model(trw_task *task, trw_model_edit *edit, bool is_bound_in_world)
{
    const trw_model *old = &edit->old;
    fitter job = {task, edit,
                  .matches = {old, &edit->edited, .is_bound_in_world = is_bound_in_world}};
    job.matches.materials = trw_match_materials(task, old, &edit->edited);
    job.user_counts = trw_new(task, size_t, edit->edited.meshes.count);
    job.compared_to = trw_new(task, size_t, edit->edited.meshes.count);
    mesh_users *users = trw_new(task, mesh_users, old->meshes.count);
    edit->fitted = *old;
    edit->fitted.meshes.items =
        trw_copy(task, old->meshes.items, old->meshes.count * sizeof(trw_mesh));
    edit->fitted.meshes.capacity = old->meshes.count;
    if (!trw_ok(task) || !trw_match_objects(task, &job.matches) || !gather_users(&job, users))
        return false;
    for (uint32_t m = 0; m < old->meshes.count && trw_ok(task); m++) {
        if (users[m].old.count > 1 && users[m].edited.count)
            diff_shared(&job, m, &users[m]);
        else if (users[m].old.count)
            take_diff(&job, m, diff(&job, m, users[m].edited.items, users[m].edited.count, true));
    }
    trw_diff_objects(task, edit, &job.matches);
    trw_diff_materials(task, edit, job.matches.materials);
    trw_diff_animations(task, edit, &job.matches);
    return trw_ok(task);
}
