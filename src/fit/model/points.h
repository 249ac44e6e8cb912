// Numbers points, so that those which lie within a tolerance of each other share a number.

#ifndef TRW_FIT_MODEL_POINTS_H
#define TRW_FIT_MODEL_POINTS_H

#include "asset/model.h"
#include "base/map.h"

// All zeros but for the first two is an empty one.
typedef struct trw_point_set {
    trw_task *task;
    float tolerance; // along each axis; above 0
    TRW_LIST(struct trw_numbered_point) points;
    trw_map last_in_cell;
} trw_point_set;

// The number of the nearest point within `reach` times the tolerance, which is at most 2; or
// TRW_NONE.
uint32_t trw_point_set_find(const trw_point_set *set, trw_vec3 point, float reach);
// The same, but a new point gets the next number. 0 on failure.
uint32_t trw_point_set_add(trw_point_set *set, trw_vec3 point);

static inline float trw_largest_part(trw_vec3 v)
{
    return fmaxf(fabsf(v.x), fmaxf(fabsf(v.y), fabsf(v.z)));
}

static inline float trw_gap(trw_vec3 a, trw_vec3 b)
{
    return trw_largest_part(trw_subtract(a, b));
}

typedef struct trw_box {
    trw_vec3 low, high;
} trw_box;

#define TRW_EMPTY_BOX ((trw_box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline void trw_extend_box(trw_box *box, trw_vec3 at)
{
    box->low =
        (trw_vec3){TRW_MIN(box->low.x, at.x), TRW_MIN(box->low.y, at.y), TRW_MIN(box->low.z, at.z)};
    box->high = (trw_vec3){TRW_MAX(box->high.x, at.x), TRW_MAX(box->high.y, at.y),
                           TRW_MAX(box->high.z, at.z)};
}

// How far the point lies outside.
static inline float trw_box_gap(trw_box box, trw_vec3 point)
{
    trw_box wider = box;
    trw_extend_box(&wider, point);
    return fmaxf(trw_gap(box.low, wider.low), trw_gap(box.high, wider.high));
}

#endif
