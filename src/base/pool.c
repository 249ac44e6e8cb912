#include "base/pool.h"

#include "base/threads.h"

typedef struct loop {
    struct loop *next;        // among those with steps left to start, oldest first
    const struct loop *outer; // the loop whose step began this one
    void (*step)(void *context, size_t index);
    void *context;
    size_t count;
    size_t started;
    size_t finished;
} loop;

struct trw_pool {
    trw_lock lock;
    loop *open_loops;
    bool is_closing;
    unsigned worker_count;
    trw_thread workers[];
};

static _Thread_local const loop *running;

static bool lies_within(const loop *inner, const loop *outer)
{
    while (inner && inner != outer)
        inner = inner->outer;
    return inner == outer;
}

// Runs a step of the oldest loop within `scope`, whose steps are the largest. A thread that waits
// for its own loop must stay within it: other work might wait for what this thread is building.
static bool run_a_step(trw_pool *pool, const loop *scope)
{
    loop **link = &pool->open_loops;
    while (*link && !lies_within(*link, scope))
        link = &(*link)->next;
    loop *chosen = *link;
    if (!chosen)
        return false;
    size_t index = chosen->started++;
    if (chosen->started == chosen->count)
        *link = chosen->next;

    trw_lock_release(&pool->lock);
    const loop *before = running;
    running = chosen;
    chosen->step(chosen->context, index);
    running = before;
    trw_lock_acquire(&pool->lock);

    if (++chosen->finished == chosen->count)
        trw_lock_wake_all(&pool->lock);
    return true;
}

static void *work(void *argument)
{
    trw_pool *pool = argument;
    trw_lock_acquire(&pool->lock);
    while (!pool->is_closing) {
        if (!run_a_step(pool, NULL))
            trw_lock_wait(&pool->lock);
    }
    trw_lock_release(&pool->lock);
    return NULL;
}

static void close_pool(void *argument)
{
    trw_pool *pool = argument;
    trw_lock_acquire(&pool->lock);
    pool->is_closing = true;
    trw_lock_wake_all(&pool->lock);
    trw_lock_release(&pool->lock);
    for (unsigned i = 0; i < pool->worker_count; i++)
        trw_thread_join(pool->workers[i]);
}

trw_pool *trw_pool_create(trw_task *task, unsigned threads)
{
    trw_pool *pool = trw_allocate(task, 1, sizeof *pool + threads * sizeof(trw_thread));
    if (!pool)
        return NULL;
    pool->lock = TRW_LOCK_INIT;
    // With fewer threads than were asked for, the work is only slower.
    while (pool->worker_count + 1 < threads &&
           trw_thread_start(&pool->workers[pool->worker_count], work, pool))
        pool->worker_count++;
    return trw_defer(task, close_pool, pool) ? pool : NULL;
}

void trw_parallel_for(trw_pool *pool, size_t count, void (*step)(void *context, size_t index),
                      void *context)
{
    if (!pool || pool->worker_count == 0 || count < 2) {
        for (size_t i = 0; i < count; i++)
            step(context, i);
        return;
    }
    loop own = {.outer = running, .step = step, .context = context, .count = count};
    trw_lock_acquire(&pool->lock);
    loop **end = &pool->open_loops;
    while (*end)
        end = &(*end)->next;
    *end = &own;
    trw_lock_wake_all(&pool->lock);
    while (own.finished < count) {
        if (!run_a_step(pool, &own))
            trw_lock_wait(&pool->lock);
    }
    trw_lock_release(&pool->lock);
}
