#include "fit/model/fit_model.h"

#include <string.h>

#include "fit/model/diff_animations.h"
#include "fit/model/diff_materials.h"
#include "fit/model/diff_mesh.h"
#include "fit/model/diff_objects.h"
#include "fit/model/merged_meshes.h"
#include "fit/model/placements.h"
#include "fit/model/rigid_parts.h"
#include "fit/model/to_old_space.h"

typedef TRW_LIST(uint32_t) object_list;

// The objects that show one old mesh.
typedef struct mesh_users {
    object_list old;
    object_list edited;
} mesh_users;

// What an edited mesh makes of the old one that it was last compared to.
typedef struct version {
    size_t compared_to; // that old mesh, plus one
    trw_mesh_diff diff;
    const trw_mesh *own; // once a placement shows it
} version;

typedef struct fitter {
    trw_task *task;
    trw_model_edit *edit;
    trw_is_placed_hook *is_placed;
    trw_object_matches matches;
    size_t *user_counts; // for each edited mesh
    version *versions;   // likewise
    bool *is_broken_up;  // for each old object: see TRW_WHOLE_PLACEMENTS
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
    return a == b || (a && b && memcmp(a, b, size) == 0);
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

static uint32_t group_of(const fitter *job, uint32_t old)
{
    uint32_t parent = job->edit->old.objects.items[old].parent;
    return parent == TRW_NONE ? old : parent;
}

static bool has_own_place(const fitter *job, uint32_t old)
{
    return job->is_placed && !job->is_broken_up[group_of(job, old)] &&
           job->is_placed(&job->edit->old, old);
}

// Lets the writer store the change that was added last.
static void attach_placement(const fitter *job, trw_placement placement)
{
    if (!trw_ok(job->task) || !has_own_place(job, placement.source))
        return;
    trw_model_change *change = &job->edit->changes.items[trw_last(job->edit->changes)];
    change->placement = trw_copy(job->task, &placement, sizeof placement);
    change->needs = placement.own_mesh ? TRW_OWN_MESHES : 0;
}

static void note_placement(const fitter *job, uint32_t object, const char *verb, size_t count)
{
    trw_object_match match = job->matches.of_object[object];
    trw_add_change(
        job->task, job->edit, TRW_PLACEMENT_CHANGE, match.is_extra ? TRW_NONE : match.object,
        object, "the object \"%s\" %s%s", job->edit->edited.objects.items[object].name, verb,
        count > 1 ? trw_format_text(job->task, ", and its mesh is shown %zu times", count) : "");
}

static void note_new_place(const fitter *job, uint32_t object, size_t count)
{
    trw_object_match match = job->matches.of_object[object];
    note_placement(job, object, match.is_extra ? "is new" : "has moved", count);
    attach_placement(
        job, (trw_placement){match.object, .world = job->matches.new_rest.placements[object]});
}

static version *version_of(const fitter *job, uint32_t object)
{
    return &job->versions[job->edit->edited.objects.items[object].mesh];
}

// For an object that does not show what the other copies do. Wherever it has gone is its place.
static void note_own_mesh(const fitter *job, uint32_t mesh, uint32_t object, size_t count)
{
    trw_object_match match = job->matches.of_object[object];
    version *shown = version_of(job, object);
    if (!shown->own) {
        trw_mesh_diff unmoved = diff(job, mesh, &object, 1, false);
        shown->diff.new_topology = unmoved.new_topology;
        shown->own = trw_copy(
            job->task, unmoved.details ? &unmoved.fitted : &job->edit->old.meshes.items[mesh],
            sizeof(trw_mesh));
    }
    note_placement(job, object, match.is_extra ? "is new" : "now differs from the other copies",
                   count);
    attach_placement(job, (trw_placement){match.object, job->matches.new_rest.placements[object],
                                          shown->own,
                                          .has_new_faces = shown->diff.new_topology != NULL});
}

// Where the object's mesh is its own, a movement may also make up for one of the vertices.
static bool has_moved_whole(const fitter *job, uint32_t mesh, uint32_t object)
{
    trw_matrix movement;
    if (!trw_find_movement(&job->matches, object, &movement))
        return false;
    return job->user_counts[job->edit->edited.objects.items[object].mesh] > 1 ||
           (has_own_place(job, job->matches.of_object[object].object) &&
            !diff(job, mesh, &object, 1, false).details &&
            diff(job, mesh, &object, 1, true).details);
}

static void note_deleted_copies(const fitter *job, const object_list *copies)
{
    for (size_t i = 0; i < copies->count; i++) {
        uint32_t old = copies->items[i];
        const char *name = trw_object_name(&job->edit->old, old);
        if (job->matches.is_kept[old])
            continue;
        if (copies->count > 1)
            trw_add_change(job->task, job->edit, TRW_PLACEMENT_CHANGE, old, TRW_NONE,
                           "one of the %zu copies of \"%s\" is deleted", copies->count, name);
        else
            trw_add_change(job->task, job->edit, TRW_PLACEMENT_CHANGE, old, TRW_NONE,
                           "the object \"%s\" is deleted", name);
        attach_placement(job, (trw_placement){old, .world = job->matches.old_rest.placements[old]});
    }
}

// The game stores such a mesh once, so it takes the version that most of the copies show.
static void diff_shared(const fitter *job, uint32_t mesh, const mesh_users *users)
{
    bool *has_moved = trw_new(job->task, bool, users->edited.count);
    trw_mesh_diff chosen = {0};
    size_t chosen_votes = 0;
    for (size_t turn = 0; turn < 2 * users->edited.count && trw_ok(job->task); turn++) {
        size_t i = turn % users->edited.count;
        uint32_t object = users->edited.items[i];
        bool is_extra = job->matches.of_object[object].is_extra;
        if (is_extra != (turn != i)) // new objects come last, and have no vote
            continue;
        has_moved[i] = is_extra || has_moved_whole(job, mesh, object);
        version *shown = version_of(job, object);
        if (shown->compared_to == mesh + 1)
            continue;
        *shown = (version){mesh + 1, .diff = diff(job, mesh, &object, 1, !has_moved[i])};
        size_t votes = 2 * job->user_counts[shown - job->versions] +
                       !shown->diff.details; // a tie goes to the unchanged
        if (!is_extra && votes > chosen_votes) {
            chosen = shown->diff;
            chosen_votes = votes;
        }
    }
    take_diff(job, mesh, chosen);
    for (size_t i = 0; i < users->edited.count && trw_ok(job->task); i++) {
        uint32_t object = users->edited.items[i];
        if (!is_same_diff(&version_of(job, object)->diff, &chosen))
            note_own_mesh(job, mesh, object, users->old.count);
        else if (has_moved[i])
            note_new_place(job, object, users->old.count);
    }
    note_deleted_copies(job, &users->old);
}

static size_t count_triangles(const fitter *job, const object_list *objects)
{
    const trw_model *edited = &job->edit->edited;
    size_t count = 0;
    for (size_t i = 0; i < objects->count; i++)
        count += trw_triangle_count(
            &edited->meshes.items[edited->objects.items[objects->items[i]].mesh]);
    return count;
}

// Whether the objects are copies of the mesh, each in its place, and not parts that make it up.
static bool has_copies(const fitter *job, uint32_t mesh, const mesh_users *users)
{
    uint32_t first = users->old.items[0];
    if (users->edited.count == 0)
        return has_own_place(job, first) && !job->edit->old.objects.items[first].is_lower_detail;
    if (users->old.count > 1 || !has_own_place(job, first))
        return users->old.count > 1;
    if (users->edited.count == 1)
        return has_moved_whole(job, mesh, users->edited.items[0]);
    for (size_t i = 0; i < users->edited.count; i++) {
        uint32_t object = users->edited.items[i];
        if (job->matches.of_object[object].is_extra &&
            (job->user_counts[job->edit->edited.objects.items[object].mesh] > 1 ||
             !diff(job, mesh, &object, 1, false).details))
            return true;
    }
    // A new object stands on its own if it can, unless it was only separated from the old one.
    return job->edit->stores & TRW_PLACEMENT_CHANGE && job->edit->stores & TRW_OWN_MESHES &&
           trw_triangle_count(&job->edit->old.meshes.items[mesh]) <
               count_triangles(job, &users->edited);
}

// ---- Objects that are placed together ----

// Whether each of the objects is the mesh as it was, moved without being sheared or mirrored.
static bool are_only_placed(const fitter *job, uint32_t mesh, const object_list *objects)
{
    for (size_t i = 0; i < objects->count; i++) {
        uint32_t object = objects->items[i];
        trw_matrix movement = {0};
        if (!trw_find_movement(&job->matches, object, &movement) && objects->count == 1)
            return true;
        bool is_linked = job->user_counts[job->edit->edited.objects.items[object].mesh] > 1;
        if (trw_matrix_determinant(&movement) < 0 ||
            !trw_matrix_split(&job->matches.new_rest.placements[object], &(trw_transform){0}) ||
            (!is_linked && diff(job, mesh, &object, 1, false).details))
            return false;
    }
    return true;
}

static trw_matrix sum_of_places(const fitter *job, const object_list *objects)
{
    trw_matrix sum = {0};
    for (size_t i = 0; i < objects->count; i++) {
        for (size_t k = 0; k < TRW_COUNT(sum.m); k++)
            sum.m[k] += job->matches.new_rest.placements[objects->items[i]].m[k];
    }
    return sum;
}

static bool have_same_places(const fitter *job, const object_list *a, const object_list *b)
{
    trw_matrix first = sum_of_places(job, a);
    trw_matrix second = sum_of_places(job, b);
    for (size_t k = 0; k < TRW_COUNT(first.m); k++) {
        if (!(fabsf(first.m[k] - second.m[k]) <= 1e-4F * (1 + fabsf(first.m[k]))))
            return false;
    }
    return true;
}

static void find_broken_groups(const fitter *job, const mesh_users *users)
{
    trw_map first_meshes = {0};
    for (uint32_t m = 0; m < job->edit->old.meshes.count && trw_ok(job->task); m++) {
        if (users[m].old.count != 1)
            continue;
        uint32_t group = group_of(job, users[m].old.items[0]);
        size_t first = trw_map_add(job->task, &first_meshes, group, m);
        job->is_broken_up[group] |=
            first == TRW_ABSENT || !have_same_places(job, &users[first].edited, &users[m].edited) ||
            !are_only_placed(job, m, &users[m].edited);
    }
}

// ---- The whole ----

static bool has_lines(const trw_model *model)
{
    for (size_t m = 0; m < model->meshes.count; m++) {
        for (size_t p = 0; p < model->meshes.items[m].primitives.count; p++) {
            if (model->meshes.items[m].primitives.items[p].is_lines)
                return true;
        }
    }
    return false;
}

static bool gather_users(const fitter *job, mesh_users *users)
{
    const trw_model *old = &job->edit->old;
    const trw_model *edited = &job->edit->edited;
    bool shows_any = trw_has_new_placements(job->edit);
    for (uint32_t i = 0; i < edited->objects.count; i++) {
        uint32_t match = job->matches.of_object[i].object;
        if (match == TRW_NONE)
            continue;
        shows_any = true;
        job->edit->has_all_lods |= old->objects.items[match].is_lower_detail;
        job->user_counts[edited->objects.items[i].mesh]++;
        trw_append(job->task, &users[old->objects.items[match].mesh].edited, i);
    }
    for (uint32_t i = 0; i < old->objects.count; i++) {
        if (trw_shows_mesh(old, i) &&
            (job->edit->has_all_lods || !old->objects.items[i].is_lower_detail))
            trw_append(job->task, &users[old->objects.items[i].mesh].old, i);
    }
    for (size_t m = 0; !shows_any && m < old->meshes.count; m++) {
        if (trw_triangle_count(&old->meshes.items[m]))
            return trw_fail(job->task, TROWEL_REFUSED,
                            "it holds no mesh; export the whole scene, and not a selection");
    }
    return trw_ok(job->task);
}

bool trw_fit_model(trw_task *task, trw_model_edit *edit, bool is_bound_in_world,
                   trw_is_placed_hook *is_placed)
{
    const trw_model *old = &edit->old;
    if (has_lines(&edit->edited) && !has_lines(old))
        return trw_fail(task, TROWEL_REFUSED,
                        "it has loose edges, which the game's model cannot hold; delete them, or "
                        "export with Loose Edges off");
    fitter job = {task, edit, is_placed,
                  .matches = {old, &edit->edited, .is_bound_in_world = is_bound_in_world,
                              .moves_bones = edit->stores & TRW_BONE_CHANGE}};
    job.matches.materials = trw_match_materials(task, old, &edit->edited);
    job.user_counts = trw_new(task, size_t, edit->edited.meshes.count);
    job.versions = trw_new(task, version, edit->edited.meshes.count);
    job.is_broken_up = trw_new(task, bool, old->objects.count);
    mesh_users *users = trw_new(task, mesh_users, old->meshes.count);
    edit->fitted = *old;
    edit->fitted.meshes.items =
        trw_copy(task, old->meshes.items, old->meshes.count * sizeof(trw_mesh));
    edit->fitted.meshes.capacity = old->meshes.count;
    if (!trw_ok(task) || !trw_match_objects(task, &job.matches))
        return false;
    trw_diff_rigid_parts(task, edit, &job.matches);
    if (!gather_users(&job, users))
        return false;
    bool is_merged =
        edit->is_optimized && trw_is_only_merged(task, &job.matches, edit->has_all_lods);
    if (edit->stores & TRW_WHOLE_PLACEMENTS && !is_merged)
        find_broken_groups(&job, users);
    for (uint32_t m = 0; m < old->meshes.count && trw_ok(task); m++) {
        if (users[m].old.count == 0 || is_merged)
            continue;
        if (has_copies(&job, m, &users[m]))
            diff_shared(&job, m, &users[m]);
        else
            take_diff(&job, m, diff(&job, m, users[m].edited.items, users[m].edited.count, true));
    }
    trw_diff_objects(task, edit, &job.matches);
    trw_diff_materials(task, edit, job.matches.materials);
    trw_diff_animations(task, edit, &job.matches);
    return trw_ok(task);
}
