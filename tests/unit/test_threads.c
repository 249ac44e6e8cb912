// The thread pool and the cache, under contention.

#include <stdatomic.h>
#include <string.h>

#include "base/cache.h"
#include "base/pool.h"
#include "support.h"

enum { SIDE = 40, THREADS = 6 };

typedef struct grid {
    trw_task *task;
    atomic_int visits[SIDE];
    atomic_int builds;
    atomic_int wrong;
} grid;

static trw_task *with_threads(trw_task *task)
{
    task->cache = trw_cache_create(task);
    task->pool = trw_pool_create(task, THREADS);
    assert_ok(task);
    return task;
}

static void visit_cell(void *context, size_t index)
{
    ((grid *)context)->visits[index]++;
}

static void visit_row(void *context, size_t index)
{
    trw_parallel_for(((grid *)context)->task->pool, index + 1, visit_cell, context);
}

static void nested_loops_run_each_step_once(void **state)
{
    grid work = {.task = with_threads(*state)};
    trw_parallel_for(work.task->pool, SIDE, visit_row, &work);
    for (int i = 0; i < SIDE; i++)
        assert_int_equal(work.visits[i], SIDE - i);
}

static const trw_cached_kind sum;

// The sum of the numbers up to `last`, from the cached one before it.
static const void *build_sum(trw_task *task, const void *subject, uint64_t last)
{
    ((grid *)subject)->builds++;
    const uint64_t *before = last ? trw_cached(task, &sum, subject, last - 1) : &last;
    return before ? trw_copy(task, &(uint64_t){*before + last}, sizeof last) : NULL;
}

static const trw_cached_kind sum = {.build = build_sum};

static void ask_for_sum(void *context, size_t index)
{
    grid *work = context;
    uint64_t last = SIDE - 1 - index % SIDE;
    trw_task task = trw_task_begin(work->task);
    const uint64_t *value = trw_cached(&task, &sum, work, last);
    work->wrong += !value || *value != last * (last + 1) / 2;
    trw_task_end(&task);
}

static void a_value_is_built_once_for_all_threads(void **state)
{
    grid work = {.task = with_threads(*state)};
    trw_parallel_for(work.task->pool, 20 * SIDE, ask_for_sum, &work);
    assert_int_equal(work.wrong, 0);
    assert_int_equal(work.builds, SIDE);
}

static const trw_cached_kind ring;

static const void *build_ring(trw_task *task, const void *subject, uint64_t place)
{
    return trw_cached(task, &ring, subject, (place + 1) % SIDE);
}

static const trw_cached_kind ring = {.build = build_ring};

static void ask_for_ring(void *context, size_t index)
{
    grid *work = context;
    trw_task task = trw_task_begin(work->task);
    work->wrong +=
        trw_cached(&task, &ring, work, index * 7 % SIDE) || !strstr(task.message, "itself");
    trw_task_end(&task);
}

static void values_that_need_each_other_fail_without_deadlock(void **state)
{
    grid work = {.task = with_threads(*state)};
    trw_parallel_for(work.task->pool, 10 * SIDE, ask_for_ring, &work);
    assert_int_equal(work.wrong, 0);
}

static const void *build_large(trw_task *task, const void *subject, uint64_t detail)
{
    (void)detail;
    ((grid *)subject)->builds++;
    return trw_allocate_raw(task, 16 << 20);
}

static void borrow_large(grid *work, uint64_t detail)
{
    static const trw_cached_kind large = {.build = build_large};
    trw_task task = trw_task_begin(work->task);
    assert_non_null(trw_cached(&task, &large, work, detail));
    trw_task_end(&task);
}

static void the_oldest_values_make_room(void **state)
{
    grid work = {.task = with_threads(*state)};
    for (uint64_t i = 0; i < 12; i++)
        borrow_large(&work, i);
    borrow_large(&work, 11);
    assert_int_equal(work.builds, 12);
    borrow_large(&work, 0);
    assert_int_equal(work.builds, 13);
}

static bool is_same(const void *subject, const void *context)
{
    return subject == context;
}

static void only_spent_values_are_shed(void **state)
{
    grid spent = {.task = with_threads(*state)};
    grid other = {.task = spent.task};
    for (int round = 0; round < 2; round++) {
        borrow_large(&spent, 0);
        borrow_large(&other, 0);
        borrow_large(&spent, 1);
        trw_cache_drop_idle(spent.task->cache, is_same, &spent);
    }
    assert_int_equal(spent.builds, 4);
    assert_int_equal(other.builds, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        task_test(nested_loops_run_each_step_once),
        task_test(a_value_is_built_once_for_all_threads),
        task_test(values_that_need_each_other_fail_without_deadlock),
        task_test(the_oldest_values_make_room),
        task_test(only_spent_values_are_shed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
