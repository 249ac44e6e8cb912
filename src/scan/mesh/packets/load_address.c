#include "scan/mesh/packets/load_address.h"

#include "scan/mesh/packets/array_fit.h"
#include "scan/mesh/packets/step.h"

enum {
    MOST_ARRAYS = 512,
    QUICK_ARRAYS = 12,  // that every origin is tried with
    JUDGED_ARRAYS = 61, // and the likely ones
    MATRIX_ROWS = 4,
    LEAST_CONTRAST = TRW_NOISE_COST / 8,
    NEARBY = 256 << 10,    // up to which records of several rows are sought too
    LOOK_AHEAD = 32 << 10, // for more references, after the last
    WIDEST_GAP = 64 << 10, // between the addresses of one pool of data
};

typedef struct array {
    uint32_t address;
    trw_vif_command unpack;
} array;

// Batches of one size fit as well a few batches further on. Those at the ends of chains are
// shorter, so the chains that follow and share the pool of data are judged too.
typedef struct survey {
    trw_window *window;
    const trw_chain *chain;
    array items[MOST_ARRAYS];
    size_t count;
    uint32_t unit;
    int64_t origin; // the best so far
    int64_t cost;
} survey;

static void add_array(survey *all, uint32_t address, trw_vif_command unpack)
{
    if (unpack.data_count <= MATRIX_ROWS || all->count == MOST_ARRAYS)
        return;
    all->items[all->count++] = (array){address, unpack};
    all->unit = address % TRW_QUADWORD ? TRW_QUADWORD : all->unit;
}

static void add_later_arrays(survey *all)
{
    uint64_t end = TRW_MIN(all->chain->end + LOOK_AHEAD, all->window->source.size);
    for (uint64_t at = all->chain->end; at < end && all->count < MOST_ARRAYS; at++) {
        trw_step step;
        if (!trw_step_at(all->window, &TRW_VIF_AT_RESET, at, false, &step) ||
            step.kind != TRW_STEP_REFERENCE || step.evidence == 0)
            continue;
        if (step.tag.address - all->items[all->count - 1].address > WIDEST_GAP)
            return;
        add_array(all, step.tag.address, step.command);
        at += step.length - 1;
    }
}

// One of `count` that are spread evenly, from both ends inwards. Gives its place, or -1 if it
// cannot lie there.
static int64_t spread_array(const survey *all, int64_t origin, size_t index, size_t count,
                            const trw_vif_command **unpack)
{
    size_t turn = index % 2 ? count - 1 - index / 2 : index / 2;
    const array *own = &all->items[turn * (all->count - 1) / (count - 1)];
    int64_t place = origin + (int64_t)all->unit * own->address;
    *unpack = &own->unpack;
    return trw_may_lie_at(all->window, all->chain, place, own->unpack.size) ? place : -1;
}

// Nearly all wrong origins are given up after two arrays.
static bool has_contrast(const survey *all, int64_t origin, size_t record_rows)
{
    int count = (int)TRW_MIN(all->count, QUICK_ARRAYS);
    int sum = 0;
    for (int i = 0; i < count; i++) {
        const trw_vif_command *unpack;
        int64_t place = spread_array(all, origin, (size_t)i, (size_t)count, &unpack);
        if (place < 0 || sum < (i - 1) * LEAST_CONTRAST)
            return false;
        sum += trw_edge_contrast(all->window, place, unpack, record_rows);
    }
    return sum >= count * LEAST_CONTRAST;
}

static void try_origin(survey *all, int64_t origin, size_t record_rows)
{
    if (!has_contrast(all, origin, record_rows))
        return;
    size_t count = TRW_MIN(all->count, JUDGED_ARRAYS);
    int64_t cost = 0;
    for (size_t i = 0; i < count; i++) {
        const trw_vif_command *unpack;
        int64_t place = spread_array(all, origin, i, count, &unpack);
        cost += place < 0 ? TRW_IMPOSSIBLE_COST : trw_cost_at(all->window, place, unpack);
    }
    if (cost < all->cost) {
        all->origin = origin;
        all->cost = cost;
    }
}

static void try_origins(survey *all, uint64_t reach, size_t record_rows)
{
    const trw_chain *chain = all->chain;
    uint64_t skew = chain->first_tag % TRW_QUADWORD;
    uint64_t end = TRW_MIN(chain->end + reach, all->window->source.size);
    for (uint64_t at = chain->first_tag - TRW_MIN(chain->first_tag - skew, reach); at < end;
         at += TRW_QUADWORD) {
        // The data is aligned as the chain is, or as the file is.
        int64_t origin = (int64_t)at - (int64_t)all->unit * all->items->address;
        try_origin(all, origin, record_rows);
        if (skew != 0)
            try_origin(all, origin - (int64_t)skew, record_rows);
    }
}

bool trw_seek_load_address(trw_window *window, const trw_chain *chain, trw_dma_addressing *found)
{
    survey all = {window, chain, .unit = 1, .cost = INT64_MAX};
    for (size_t i = 0; i < chain->uploads.count; i++) {
        const trw_vif_upload *upload = &chain->uploads.items[i];
        if (upload->is_reference)
            add_array(&all, upload->tag_address, upload->command);
    }
    if (all.count < TRW_FEWEST_SOUGHT_ARRAYS)
        return false;
    add_later_arrays(&all);
    for (size_t rows = 1; rows <= TRW_JUDGED_RECORD_ROWS && all.cost >= 0; rows++)
        try_origins(&all, rows == 1 ? TRW_FARTHEST_DATA : NEARBY, rows);
    *found = (trw_dma_addressing){all.origin, all.unit, UINT32_MAX};
    return all.cost < INT64_MAX;
}
