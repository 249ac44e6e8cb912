// The one pass over all the bytes, on every thread, for the places that deserve a closer look.

#ifndef TRW_SCAN_SWEEP_H
#define TRW_SCAN_SWEEP_H

#include "scan/finder.h"

typedef struct trw_sweep {
    trw_range range;
    const trw_finder *const *finders;
    size_t finder_count;
    // Is called for each promising signature, in file order and one at a time. So what is
    // found depends neither on the thread count nor on where the threads' chunks meet.
    void (*visit)(void *context, size_t finder, uint64_t offset);
    void *context;
} trw_sweep;

// Stops when the task fails.
TRW_MUST_USE bool trw_sweep_run(trw_task *task, const trw_sweep *sweep);

#endif
