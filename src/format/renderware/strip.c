// Greedy: each part starts at the first triangle left, by a side that lets it go on if one does.

#include "format/renderware/strip.h"

#include "base/map.h"

typedef struct cutter {
    const uint32_t *corners;
    trw_map edges; // to the corner at which each starts
    bool *is_taken;
} cutter;

static size_t next_corner(size_t corner)
{
    return corner % 3 == 2 ? corner - 2 : corner + 1;
}

static uint64_t edge_key(uint32_t from, uint32_t to)
{
    return (uint64_t)from << 32 | to;
}

// The corner at which the edge starts, in a triangle that is left; or TRW_ABSENT.
static size_t find_edge(const cutter *work, uint32_t from, uint32_t to)
{
    size_t corner = trw_map_get(&work->edges, edge_key(from, to));
    return corner != TRW_ABSENT && !work->is_taken[corner / 3] ? corner : TRW_ABSENT;
}

static size_t choose_start(const cutter *work, size_t triangle)
{
    size_t corner = 3 * triangle;
    for (; corner < 3 * triangle + 2; corner++) {
        size_t second = next_corner(corner);
        if (find_edge(work, work->corners[next_corner(second)], work->corners[second]) !=
            TRW_ABSENT)
            break;
    }
    return corner;
}

// A part starts at an even place, where its first triangle is not turned.
static void add_part(trw_task *task, const cutter *work, size_t corner, trw_rw_indices *strip)
{
    uint32_t first = work->corners[corner];
    if (strip->count > 0) {
        uint32_t last = strip->items[strip->count - 1];
        trw_append(task, strip, last);
        if (strip->count % 2 == 0)
            trw_append(task, strip, first);
        trw_append(task, strip, first);
    }
    trw_append(task, strip, first);
    trw_append(task, strip, work->corners[next_corner(corner)]);
    while (corner != TRW_ABSENT &&
           trw_append(task, strip, work->corners[next_corner(next_corner(corner))])) {
        work->is_taken[corner / 3] = true;
        size_t is_turned = strip->count % 2;
        corner = find_edge(work, strip->items[strip->count - 2 + is_turned],
                           strip->items[strip->count - 1 - is_turned]);
    }
}

trw_rw_indices trw_rw_make_strip(trw_task *task, const trw_primitive *primitive)
{
    trw_rw_indices strip = {0};
    trw_task scratch = trw_task_begin(task);
    size_t count = primitive->index_count;
    cutter work = {primitive->indices, .is_taken = trw_new(&scratch, bool, count / 3)};
    for (size_t i = 0; i < count; i++)
        trw_map_add(&scratch, &work.edges, edge_key(work.corners[i], work.corners[next_corner(i)]),
                    i);
    for (size_t i = 0; work.is_taken && i < count / 3 && trw_ok(task); i++) {
        if (!work.is_taken[i])
            add_part(task, &work, choose_start(&work, i), &strip);
    }
    trw_task_join(task, &scratch);
    return strip;
}
