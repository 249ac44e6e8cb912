#include "fit/model/placements.h"

#include <string.h>

#include "fit/model/match_objects.h"
#include "fit/model/points.h"

#define TOLERANCE 2e-3F        // of a size
#define TURN_TOLERANCE 1.3e-2F // a game may round an angle to a 256th of a circle

bool trw_has_new_placements(const trw_model_edit *edit)
{
    for (size_t i = 0; i < edit->changes.count; i++) {
        if (edit->changes.items[i].placement)
            return true;
    }
    return false;
}

static bool is_counted(const trw_object *object)
{
    return object->mesh != TRW_NONE && !object->is_lower_detail;
}

static size_t count_objects(const trw_model *model)
{
    size_t count = 0;
    for (size_t i = 0; i < model->objects.count; i++)
        count += is_counted(&model->objects.items[i]);
    return count;
}

static trw_box box_of(const trw_mesh *mesh, const trw_matrix *world)
{
    trw_box box = TRW_EMPTY_BOX;
    for (size_t p = 0; p < mesh->primitives.count; p++) {
        const trw_primitive *primitive = &mesh->primitives.items[p];
        for (size_t i = 0; i < primitive->index_count; i++)
            trw_extend_box(&box,
                           trw_matrix_apply(world, primitive->positions[primitive->indices[i]]));
    }
    return box;
}

// A format may work a matrix that glTF forbids into a copy of the mesh. Then only the room that it
// takes up can be compared.
static bool look_alike(const trw_mesh *a, const trw_matrix *a_world, const trw_mesh *b,
                       const trw_matrix *b_world)
{
    trw_vec3 origin = trw_origin_of(a_world);
    if (!(trw_gap(origin, trw_origin_of(b_world)) <= 1e-4F * (1 + trw_largest_part(origin))))
        return false;
    if (a->name && b->name && strcmp(a->name, b->name) == 0 &&
        trw_axes_gap(a_world, b_world) <= TURN_TOLERANCE)
        return true;
    trw_box first = box_of(a, a_world);
    trw_box second = box_of(b, b_world);
    return fmaxf(trw_gap(first.low, second.low), trw_gap(first.high, second.high)) <=
           TOLERANCE * trw_gap(first.low, first.high);
}

static size_t count_alike(const trw_model *model, const trw_matrix *worlds, const trw_mesh *mesh,
                          const trw_matrix *world)
{
    size_t count = 0;
    for (size_t i = 0; i < model->objects.count; i++) {
        const trw_object *object = &model->objects.items[i];
        count += is_counted(object) &&
                 look_alike(mesh, world, &model->meshes.items[object->mesh], &worlds[i]);
    }
    return count;
}

bool trw_require_placements(trw_task *task, const trw_model_edit *edit, const trw_model *stored)
{
    if (!trw_has_new_placements(edit))
        return trw_ok(task);
    const trw_model *fitted = &edit->fitted;
    const trw_matrix *old_worlds = trw_find_rest_pose(task, fitted).placements;
    const trw_matrix *worlds = trw_find_rest_pose(task, stored).placements;
    size_t wanted = count_objects(fitted);
    for (size_t i = 0; i < edit->changes.count && trw_ok(task); i++) {
        const trw_model_change *change = &edit->changes.items[i];
        const trw_placement *placement = change->placement;
        if (!placement || !is_counted(&fitted->objects.items[placement->source]))
            continue;
        const trw_mesh *mesh = &fitted->meshes.items[fitted->objects.items[placement->source].mesh];
        trw_mesh own = {0}; // with no name, since the format gives it a new one
        if (placement->own_mesh) {
            own.primitives = placement->own_mesh->primitives;
            mesh = &own;
        }
        bool is_deleted = change->edited_index == TRW_NONE;
        size_t found = count_alike(stored, worlds, mesh, &placement->world);
        if (is_deleted ? found >= count_alike(fitted, old_worlds, mesh, &placement->world) : !found)
            trw_set_failure(task, TROWEL_REFUSED, "%s, but the result does not show that",
                            change->text);
        wanted += change->index == TRW_NONE;
        wanted -= is_deleted;
    }
    if (trw_ok(task) && count_objects(stored) != wanted)
        trw_set_failure(task, TROWEL_REFUSED, "the result has %zu objects, and the edit has %zu",
                        count_objects(stored), wanted);
    return trw_ok(task);
}
