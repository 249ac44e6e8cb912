#include "fit/model/surface.h"

#include <float.h>

#include "fit/model/flat_mesh.h"
#include "fit/model/points.h"

static size_t face_count(const trw_primitive *primitive)
{
    return primitive->is_points ? primitive->vertex_count : primitive->index_count / 3;
}

// Gives false if the face is so thin that rounding may have done away with it.
static bool find_middle(const trw_primitive *primitive, size_t face, float least, trw_vec3 *middle)
{
    if (primitive->is_points) {
        *middle = primitive->positions[face];
        return true;
    }
    const uint32_t *corners = primitive->indices + 3 * face;
    bool is_broad = true;
    *middle = (trw_vec3){0};
    for (size_t k = 0; k < 3; k++) {
        trw_vec3 position = primitive->positions[corners[k]];
        *middle = trw_add(*middle, trw_scale(position, 1.0F / 3));
        is_broad &= trw_gap(position, primitive->positions[corners[(k + 1) % 3]]) >= least;
    }
    return is_broad;
}

static size_t count_missing(trw_task *task, const trw_mesh *these, const trw_mesh *among,
                            float tolerance)
{
    trw_task scratch = trw_task_begin(task);
    trw_point_set middles = {&scratch, .tolerance = tolerance};
    trw_vec3 middle;
    for (size_t p = 0; p < among->primitives.count; p++) {
        for (size_t f = 0; f < face_count(&among->primitives.items[p]); f++) {
            find_middle(&among->primitives.items[p], f, 0, &middle);
            trw_point_set_add(&middles, middle);
        }
    }
    size_t missing = 0;
    for (size_t p = 0; p < these->primitives.count; p++) {
        for (size_t f = 0; f < face_count(&these->primitives.items[p]); f++)
            missing += find_middle(&these->primitives.items[p], f, tolerance, &middle) &&
                       trw_point_set_find(&middles, middle, 2) == TRW_NONE;
    }
    trw_task_join(task, &scratch);
    return missing;
}

bool trw_require_same_surface(trw_task *task, const trw_mesh *wanted, const trw_mesh *stored)
{
    enum { COARSEST_STEPS = 128 }; // across a mesh, as with positions of one byte
    float reach;
    float tolerance = fmaxf(trw_mesh_extent(wanted, &reach) / COARSEST_STEPS, FLT_MIN);
    size_t missing = count_missing(task, wanted, stored, tolerance);
    size_t surplus = count_missing(task, stored, wanted, tolerance);
    if (missing || surplus)
        return trw_fail(task, TROWEL_REFUSED,
                        "the mesh \"%s\" lacks %zu of the edit's triangles, and has %zu others",
                        wanted->name ? wanted->name : "", missing, surplus);
    return trw_ok(task);
}
