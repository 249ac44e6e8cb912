// Greedy: each strip starts at the first triangle left, by whichever side lets it run furthest.

#include "format/twinsanity/strips.h"

#include "format/twinsanity/packet.h"

enum { BATCH_SIZE = 38, MAX_VALENCE = 64 };

typedef struct strip {
    size_t length;
    uint32_t vertices[BATCH_SIZE];
    size_t triangles[BATCH_SIZE]; // that each vertex completes
} strip;

typedef struct cutter {
    const uint32_t *corners;
    bool is_skin;
    uint32_t *firsts; // for each vertex, its first corner plus one, or 0
    uint32_t *nexts;  // for each corner, the next of its vertex, likewise
    bool *is_taken;
    size_t filled; // of the current batch
} cutter;

static size_t next_corner(size_t corner)
{
    return corner % 3 == 2 ? corner - 2 : corner + 1;
}

// The corner at which the edge starts, or TRW_ABSENT.
static size_t find_edge(const cutter *work, uint32_t from, uint32_t to)
{
    uint32_t link = work->firsts[from];
    for (size_t seen = 0; link && seen < MAX_VALENCE; seen++, link = work->nexts[link - 1]) {
        if (work->corners[next_corner(link - 1)] == to)
            return link - 1;
    }
    return TRW_ABSENT;
}

static bool is_turned(const cutter *work, size_t step)
{
    return trw_twin_is_turned(work->is_skin, work->filled + step, work->filled);
}

static void mark(const cutter *work, const strip *run, bool is_taken)
{
    for (size_t i = 2; i < run->length; i++)
        work->is_taken[run->triangles[i]] = is_taken;
}

static strip grow_strip(const cutter *work, size_t corner)
{
    strip run = {.length = 2};
    run.vertices[is_turned(work, 2)] = work->corners[corner];
    run.vertices[!is_turned(work, 2)] = work->corners[next_corner(corner)];
    while (corner != TRW_ABSENT && !work->is_taken[corner / 3] &&
           work->filled + run.length < BATCH_SIZE) {
        work->is_taken[corner / 3] = true;
        run.triangles[run.length] = corner / 3;
        run.vertices[run.length++] = work->corners[next_corner(next_corner(corner))];
        bool turns = is_turned(work, run.length);
        corner = find_edge(work, run.vertices[run.length - 2 + turns],
                           run.vertices[run.length - 1 - turns]);
    }
    mark(work, &run, false);
    return run;
}

static strip longest_from(const cutter *work, size_t triangle)
{
    strip best = {0};
    for (size_t side = 0; side < 3; side++) {
        strip run = grow_strip(work, 3 * triangle + side);
        if (run.length > best.length)
            best = run;
    }
    return best;
}

static void add_strip(trw_task *task, cutter *work, const strip *run, const trw_twin_part *from,
                      trw_twin_part *to, uint32_t shape_count)
{
    size_t first = to->vertices.count;
    trw_twin_vertex *added = trw_twin_add_vertices(task, to, run->length, shape_count);
    for (size_t i = 0; added && i < run->length; i++) {
        added[i] = from->vertices.items[run->vertices[i]];
        added[i].starts_batch = work->filled + i == 0;
        added[i].is_silent = i < 2;
        for (size_t shape = 0; shape < shape_count; shape++)
            to->offsets.items[(first + i) * shape_count + shape] =
                from->offsets.items[(size_t)run->vertices[i] * shape_count + shape];
    }
    mark(work, run, true);
    work->filled = work->filled + run->length + 3 > BATCH_SIZE ? 0 : work->filled + run->length;
}

// Nothing says that the game copes with an empty packet, so a part keeps a batch that draws
// nothing.
static bool add_silence(trw_task *task, trw_twin_part *part, trw_twin_vertex like,
                        uint32_t shape_count)
{
    trw_twin_vertex *added = trw_twin_add_vertices(task, part, 3, shape_count);
    for (size_t i = 0; added && i < 3; i++) {
        added[i] = like;
        added[i].starts_batch = i == 0;
        added[i].is_silent = true;
    }
    return added != NULL;
}

bool trw_twin_cut_strips(trw_task *task, const trw_twin_geometry *geometry, trw_twin_part *part)
{
    if (!trw_twin_join_alike(task, geometry, part))
        return false;
    const trw_twin_part from = *part;
    memset(&part->vertices, 0, sizeof part->vertices);
    memset(&part->corners, 0, sizeof part->corners);
    memset(&part->offsets, 0, sizeof part->offsets);
    if (from.corners.count == 0)
        return add_silence(task, part,
                           from.vertices.count ? *from.vertices.items : (trw_twin_vertex){0},
                           geometry->shape_count);

    trw_task scratch = trw_task_begin(task);
    cutter work = {from.corners.items, geometry->kind != TRW_TWIN_MODEL,
                   .firsts = trw_new(&scratch, uint32_t, from.vertices.count)};
    work.nexts = trw_new(&scratch, uint32_t, from.corners.count);
    work.is_taken = trw_new(&scratch, bool, from.corners.count / 3);
    for (size_t i = from.corners.count; work.firsts && work.nexts && i-- > 0;) {
        work.nexts[i] = work.firsts[work.corners[i]];
        work.firsts[work.corners[i]] = (uint32_t)i + 1;
    }
    for (size_t i = 0;
         work.firsts && work.nexts && work.is_taken && i < from.corners.count / 3 && trw_ok(task);
         i++) {
        if (work.is_taken[i])
            continue;
        strip run = longest_from(&work, i);
        add_strip(task, &work, &run, &from, part, geometry->shape_count);
    }
    return trw_task_join(task, &scratch);
}
