// The thread pool runs loops, which may nest to any depth.

#ifndef TRW_BASE_POOL_H
#define TRW_BASE_POOL_H

#include "base/task.h"

typedef struct trw_pool trw_pool;

// A pool that lasts as long as the task. The thread that calls trw_parallel_for counts as one.
TRW_MUST_USE trw_pool *trw_pool_create(trw_task *task, unsigned threads);

// Calls step(context, 0 .. count - 1) on this and any idle threads, and returns when all are done.
// Steps start in order. Each needs a task of its own. A NULL pool runs them all here.
void trw_parallel_for(trw_pool *pool, size_t count, void (*step)(void *context, size_t index),
                      void *context);

#endif
