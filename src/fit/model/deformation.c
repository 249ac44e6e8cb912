#include "fit/model/deformation.h"

#include "base/sort.h"
#include "fit/model/points.h"

typedef struct trw_moved_point {
    trw_vec3 from, to;
    float key; // its coordinate on the axis that splits the tree there
} moved_point;

void trw_add_to_deformation(trw_task *task, trw_deformation *deformation, const trw_mesh *old,
                            const trw_mesh *moved)
{
    for (size_t p = 0; p < old->primitives.count; p++) {
        for (size_t i = 0; i < old->primitives.items[p].vertex_count; i++) {
            moved_point point = {old->primitives.items[p].positions[i],
                                 .to = moved->primitives.items[p].positions[i]};
            deformation->has_moved |= !trw_same_point(point.from, point.to);
            trw_append(task, &deformation->points, point);
        }
    }
}

static float along(trw_vec3 point, unsigned depth)
{
    return (const float[]){point.x, point.y, point.z}[depth % 3];
}

// ---- One matrix for all ----

// The point that lies farthest from `origin`, in the directions that the axes so far leave.
static const moved_point *farthest(const trw_deformation *all, trw_vec3 origin,
                                   const trw_vec3 *axes, size_t axis_count)
{
    const moved_point *best = all->points.items;
    float most = 0;
    for (size_t i = 0; i < all->points.count; i++) {
        trw_vec3 way = trw_subtract(all->points.items[i].from, origin);
        float spanned = axis_count == 0   ? trw_length(way)
                        : axis_count == 1 ? trw_length(trw_cross(axes[0], way))
                                          : fabsf(trw_dot(trw_cross(axes[0], axes[1]), way));
        if (spanned > most) {
            most = spanned;
            best = &all->points.items[i];
        }
    }
    return best;
}

static trw_matrix frame_of(const trw_vec3 *axes, trw_vec3 origin)
{
    return (trw_matrix){{axes[0].x, axes[0].y, axes[0].z, 0, axes[1].x, axes[1].y, axes[1].z, 0,
                         axes[2].x, axes[2].y, axes[2].z, 0, origin.x, origin.y, origin.z, 1}};
}

// Four points far apart give the matrix, and all the others must agree.
static bool find_matrix(trw_deformation *all)
{
    const moved_point *origin = all->points.items;
    trw_vec3 before[3] = {0};
    trw_vec3 after[3] = {0};
    for (size_t k = 0; k < 3; k++) {
        const moved_point *end = farthest(all, origin->from, before, k);
        before[k] = trw_subtract(end->from, origin->from);
        after[k] = trw_subtract(end->to, origin->to);
    }
    trw_matrix from = frame_of(before, origin->from);
    trw_matrix to = frame_of(after, origin->to);
    trw_matrix back;
    float size = trw_length(before[0]);
    if (fabsf(trw_matrix_determinant(&from)) < 1e-4F * size * size * size ||
        !trw_matrix_invert(&from, &back))
        return false;
    all->matrix = trw_matrix_multiply(&to, &back);
    for (size_t i = 0; i < all->points.count; i++) {
        const moved_point *each = &all->points.items[i];
        if (trw_gap(trw_matrix_apply(&all->matrix, each->from), each->to) > 1e-4F * size)
            return false;
    }
    return true;
}

// ---- The nearest vertex ----

static int by_key(const void *a, const void *b)
{
    float first = ((const moved_point *)a)->key;
    float second = ((const moved_point *)b)->key;
    return (first > second) - (first < second);
}

static void build_tree(moved_point *points, size_t count, unsigned depth)
{
    if (count == 0)
        return;
    for (size_t i = 0; i < count; i++)
        points[i].key = along(points[i].from, depth);
    trw_sort(points, count, sizeof *points, by_key);
    build_tree(points, count / 2, depth + 1);
    build_tree(points + count / 2 + 1, (count - 1) / 2, depth + 1);
}

typedef struct search {
    trw_vec3 target;
    const moved_point *nearest;
    float distance;
} search;

static void search_tree(search *state, const moved_point *points, size_t count, unsigned depth)
{
    if (count == 0)
        return;
    const moved_point *middle = points + count / 2;
    float distance = trw_length(trw_subtract(middle->from, state->target));
    if (distance < state->distance)
        *state = (search){state->target, middle, distance};
    float beyond = along(state->target, depth) - middle->key;
    const moved_point *halves[] = {points, middle + 1};
    const size_t counts[] = {count / 2, (count - 1) / 2};
    size_t own = beyond > 0;
    search_tree(state, halves[own], counts[own], depth + 1);
    if (fabsf(beyond) < state->distance)
        search_tree(state, halves[!own], counts[!own], depth + 1);
}

void trw_prepare_deformation(trw_deformation *deformation)
{
    if (!deformation->has_moved || deformation->points.count == 0)
        return;
    deformation->is_affine = find_matrix(deformation);
    if (!deformation->is_affine)
        build_tree(deformation->points.items, deformation->points.count, 0);
}

trw_vec3 trw_deform(const trw_deformation *deformation, trw_vec3 point)
{
    if (deformation->is_affine)
        return trw_matrix_apply(&deformation->matrix, point);
    search state = {point, NULL, INFINITY};
    if (deformation->has_moved)
        search_tree(&state, deformation->points.items, deformation->points.count, 0);
    return state.nearest ? trw_add(point, trw_subtract(state.nearest->to, state.nearest->from))
                         : point;
}
