#include "scan/sweep.h"

#include "base/pool.h"
#include "base/sort.h"

enum {
    BLOCK_SIZE = 256 << 10, // read at once
    CHUNK_SIZE = 1 << 20,   // of one thread
    ROUND_CHUNKS = 16,      // swept before their places are visited, which bounds the memory
};

typedef struct chunk {
    trw_task task;
    TRW_LIST(uint32_t) places; // the offset in the chunk * TRW_MAX_FINDERS + the finder
} chunk;

// Who is asked about which places.
typedef struct sweep_plan {
    const trw_sweep *sweep;
    trw_signatures signatures;
    size_t finders[TRW_MAX_SIGNATURES]; // whose each signature is
    size_t probers[TRW_MAX_FINDERS];    // the finders that have none
    size_t prober_count;
} sweep_plan;

typedef struct sweep_round {
    uint64_t start; // in the range
    size_t count;
    chunk chunks[ROUND_CHUNKS];
} sweep_round;

// The places of one round are visited while the next is swept.
typedef struct sweep_work {
    trw_task *task;
    sweep_plan plan;
    sweep_round *visited;
    sweep_round *swept;
} sweep_work;

// Puts a block at buffer + TRW_CONTEXT_BEFORE, with its context around it.
static bool read_block(trw_task *task, trw_range range, uint64_t start, size_t size,
                       uint8_t *buffer)
{
    size_t before = (size_t)TRW_MIN(start, TRW_CONTEXT_BEFORE);
    size_t present = (size_t)TRW_MIN(range.size - start, size + TRW_CONTEXT_AFTER);
    uint8_t *block = buffer + TRW_CONTEXT_BEFORE;
    memset(buffer, 0, TRW_CONTEXT_BEFORE - before);
    memset(block + present, 0, size + TRW_CONTEXT_AFTER - present);
    return trw_source_read(task, range.source, range.offset + start - before, block - before,
                           before + present);
}

static void try_place(const sweep_plan *plan, chunk *own, size_t finder, const uint8_t *at,
                      uint32_t place)
{
    if (plan->sweep->finders[finder]->is_promising(at))
        trw_append(&own->task, &own->places, place * TRW_MAX_FINDERS + (uint32_t)finder);
}

static void sweep_slice(const sweep_plan *plan, chunk *own, const uint8_t *data, size_t size,
                        uint32_t place)
{
    const trw_signatures *set = &plan->signatures;
    uint32_t hits[TRW_SLICE_SIZE];
    size_t count = trw_seekers()[0](set, data, (size_t)trw_align_up(size, TRW_SEEK_STEP), hits);
    size_t next = 0;
    for (uint32_t probe = 0; probe < size; probe += TRW_PROBE_STEP) {
        for (size_t i = 0; i < plan->prober_count; i++)
            try_place(plan, own, plan->probers[i], data + probe, place + probe);
        for (; next < count && hits[next] < TRW_MIN(size, probe + TRW_PROBE_STEP); next++) {
            const uint8_t *at = data + hits[next];
            uint32_t word = trw_le32(at);
            for (size_t i = 0; i < set->count; i++) {
                if ((word & set->items[i].mask) == set->items[i].value)
                    try_place(plan, own, plan->finders[i], at, place + hits[next]);
            }
        }
    }
}

static int compare_places(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

// Adds the places of the finders that seek by themselves, among those from `first` on.
static void seek_in_slice(const trw_sweep *sweep, chunk *own, const uint8_t *data, size_t size,
                          uint32_t place, size_t first)
{
    uint32_t found[2 * TRW_SLICE_SIZE];
    size_t in_order = own->places.count;
    for (uint32_t finder = 0; finder < sweep->finder_count; finder++) {
        size_t count =
            sweep->finders[finder]->seek ? sweep->finders[finder]->seek(data, size, found) : 0;
        for (size_t i = 0; i < count; i++) {
            if (found[i] < size)
                trw_append(&own->task, &own->places, (place + found[i]) * TRW_MAX_FINDERS + finder);
        }
    }
    if (own->places.count > in_order)
        trw_sort(own->places.items + first, own->places.count - first, sizeof *found,
                 compare_places);
}

static void sweep_chunk(const sweep_plan *plan, sweep_round *round, size_t index)
{
    chunk *own = &round->chunks[index];
    trw_range range = plan->sweep->range;
    uint64_t start = round->start + index * CHUNK_SIZE;
    uint32_t size = (uint32_t)TRW_MIN(range.size - start, CHUNK_SIZE);
    trw_task scratch = trw_task_begin(&own->task);
    uint8_t *buffer = trw_allocate_raw(&scratch, TRW_CONTEXT_BEFORE + TRW_MIN(size, BLOCK_SIZE) +
                                                     TRW_CONTEXT_AFTER);
    for (uint32_t block = 0; buffer && block < size; block += BLOCK_SIZE) {
        uint32_t block_size = TRW_MIN(size - block, BLOCK_SIZE);
        if (!read_block(&scratch, range, start + block, block_size, buffer))
            break;
        for (uint32_t slice = 0; slice < block_size; slice += TRW_SLICE_SIZE) {
            const uint8_t *data = buffer + TRW_CONTEXT_BEFORE + slice;
            size_t slice_size = TRW_MIN(block_size - slice, TRW_SLICE_SIZE);
            size_t first = own->places.count;
            sweep_slice(plan, own, data, slice_size, block + slice);
            seek_in_slice(plan->sweep, own, data, slice_size, block + slice, first);
        }
    }
    trw_task_join(&own->task, &scratch);
}

static void visit_round(trw_task *task, const trw_sweep *sweep, sweep_round *round)
{
    uint64_t start = sweep->range.offset + round->start;
    for (chunk *own = round->chunks; own < round->chunks + round->count; own++) {
        for (size_t i = 0; i < own->places.count && trw_ok(task); i++) {
            uint32_t place = own->places.items[i];
            sweep->visit(sweep->context, place % TRW_MAX_FINDERS, start + place / TRW_MAX_FINDERS);
        }
        trw_task_join(task, &own->task);
        start += CHUNK_SIZE;
    }
}

static void take_step(void *context, size_t index)
{
    sweep_work *work = context;
    bool has_visits = work->visited->count > 0;
    if (has_visits && index == 0)
        visit_round(work->task, work->plan.sweep, work->visited);
    else
        sweep_chunk(&work->plan, work->swept, index - has_visits);
}

static sweep_plan plan_for(const trw_sweep *sweep)
{
    sweep_plan plan = {.sweep = sweep};
    for (size_t i = 0; i < sweep->finder_count; i++) {
        const trw_finder *finder = sweep->finders[i];
        if (finder->signature.mask) {
            plan.finders[plan.signatures.count] = i;
            trw_signatures_add(&plan.signatures, finder->signature);
        } else if (finder->is_promising) {
            plan.probers[plan.prober_count++] = i;
        }
    }
    return plan;
}

bool trw_sweep_run(trw_task *task, const trw_sweep *sweep)
{
    sweep_round rounds[2];
    rounds[0].start = rounds[0].count = 0;
    sweep_work work = {task, plan_for(sweep), rounds, rounds + 1};
    do {
        sweep_round *next = work.swept;
        next->start = work.visited->start + work.visited->count * CHUNK_SIZE;
        uint64_t left =
            trw_ok(task) ? sweep->range.size - TRW_MIN(sweep->range.size, next->start) : 0;
        next->count = (size_t)TRW_MIN((left + CHUNK_SIZE - 1) / CHUNK_SIZE, ROUND_CHUNKS);
        for (size_t i = 0; i < next->count; i++)
            next->chunks[i] = (chunk){.task = trw_task_begin(task)};
        trw_parallel_for(task->pool, (work.visited->count > 0) + next->count, take_step, &work);
        work.swept = work.visited;
        work.visited = next;
    } while (work.visited->count > 0);
    return trw_ok(task);
}
