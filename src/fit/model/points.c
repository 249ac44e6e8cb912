#include "fit/model/points.h"

enum { CELL_WIDTH = 4 }; // in tolerances, so a cell holds few points and a search visits few cells

typedef struct trw_numbered_point {
    trw_vec3 place;
    size_t earlier; // in the same cell, or TRW_ABSENT
} numbered_point;

typedef struct cell {
    int64_t along[3];
} cell;

static cell cell_of(const trw_point_set *set, trw_vec3 point, double shift)
{
    const float parts[] = {point.x, point.y, point.z};
    cell found;
    for (size_t k = 0; k < 3; k++) {
        double steps = ((double)parts[k] / set->tolerance + shift) / CELL_WIDTH + 0.5;
        found.along[k] = (int64_t)floor(fmin(fmax(steps, -0x1p50), 0x1p50));
    }
    return found;
}

uint32_t trw_point_set_find(const trw_point_set *set, trw_vec3 point, float reach)
{
    cell low = cell_of(set, point, -reach);
    cell high = cell_of(set, point, reach);
    uint32_t nearest = TRW_NONE;
    float least = reach * set->tolerance;
    for (unsigned corner = 0; corner < 8 && (nearest == TRW_NONE || least > 0); corner++) {
        cell each = low;
        bool is_repeated = false;
        for (unsigned k = 0; k < 3; k++) {
            each.along[k] += corner >> k & 1;
            is_repeated |= each.along[k] > high.along[k];
        }
        size_t at = is_repeated ? TRW_ABSENT
                                : trw_map_get(&set->last_in_cell, trw_hash(&each, sizeof each));
        for (; at != TRW_ABSENT; at = set->points.items[at].earlier) {
            float gap = trw_gap(set->points.items[at].place, point);
            nearest = gap <= least ? (uint32_t)at : nearest;
            least = fminf(least, gap);
        }
    }
    return nearest;
}

uint32_t trw_point_set_add(trw_point_set *set, trw_vec3 point)
{
    uint32_t known = trw_point_set_find(set, point, 1);
    if (known != TRW_NONE)
        return known;
    cell home = cell_of(set, point, 0);
    uint64_t key = trw_hash(&home, sizeof home);
    numbered_point added = {point, trw_map_get(&set->last_in_cell, key)};
    return trw_append(set->task, &set->points, added) &&
                   trw_map_set(set->task, &set->last_in_cell, key, trw_last(set->points))
               ? trw_last(set->points)
               : 0;
}
