// Every sample, cut at many lengths, with bytes changed, and with each allocation failing in turn.
// The sanitizers are the judges, along with the promises that each trial checks.
//
// TROWEL_SWEEP=N multiplies the number of trials, and fails allocations that repeat a call stack.

#include <execinfo.h>
#include <stdlib.h>
#include <string.h>

#include "base/disk.h"
#include "base/map.h"
#include "base/sort.h"
#include "support.h"
#include "trial.h"

enum { BYTES_TO_SPEND = 1 << 20, MIN_TRIALS = 4, MAX_TRIALS = 24, STACK_DEPTH = 12 };
enum { MAX_ALLOCATIONS = 1 << 20 };

static seed_list seeds;
static size_t effort = 1;

// With its companions, which a trial reads too.
static size_t weight_of(const seed *original)
{
    size_t weight = original->bytes.size;
    for (size_t i = 0; i < original->inputs.count; i++)
        weight +=
            (size_t)trw_disk_look(&(trw_task){.disk = original->disk}, original->inputs.items[i])
                .size;
    return weight;
}

static size_t trials_for(const seed *original)
{
    size_t affordable = BYTES_TO_SPEND / (weight_of(original) + 1);
    return effort * TRW_MIN(TRW_MAX(affordable, MIN_TRIALS), MAX_TRIALS);
}

// Anywhere, but most often near the start, where the headers are.
static size_t some_offset(uint64_t *random, size_t size)
{
    size_t reach = (size_t)32 << random_below(random, 16);
    return random_below(random, (uint32_t)TRW_MAX(TRW_MIN(size, reach), 1));
}

static void cut_samples_fail_with_a_message(void **state)
{
    (void)state;
    uint64_t random = 1;
    size_t failures = 0;
    for (const seed *each = seeds.items; each < seeds.items + seeds.count; each++) {
        for (size_t i = 0; i < trials_for(each); i++) {
            size_t cut = some_offset(&random, each->bytes.size);
            size_t size = i % 2 ? cut : each->bytes.size - cut;
            failures += run_trial(each, (trw_bytes){each->bytes.data, size}) != TROWEL_OK;
        }
    }
    assert_true(failures > seeds.count);
}

static void change(uint64_t *random, uint8_t *bytes, size_t size)
{
    static const uint32_t extremes[] = {0,          1,          0xFFFF,    0x7FFFFFFF,
                                        0x80000000, 0xFFFFFFFF, 0x7FC00000};
    size_t at = some_offset(random, size);
    if (size >= 4 && random_below(random, 2))
        memcpy(bytes + TRW_MIN(at & ~3U, size - 4),
               &extremes[random_below(random, TRW_COUNT(extremes))], 4);
    else if (size > 0)
        bytes[at] ^= (uint8_t)(1U << random_below(random, 8));
}

static void changed_samples_are_survived(void **state)
{
    uint64_t random = 2;
    size_t failures = 0;
    for (const seed *each = seeds.items; each < seeds.items + seeds.count; each++) {
        for (size_t i = 0; i < trials_for(each); i++) {
            trw_task scratch = trw_task_begin(*state);
            uint8_t *bytes = trw_copy(&scratch, each->bytes.data, each->bytes.size);
            for (size_t changes = 1 + i % 4; changes > 0; changes--)
                change(&random, bytes, each->bytes.size);
            failures += run_trial(each, (trw_bytes){bytes, each->bytes.size}) != TROWEL_OK;
            trw_task_end(&scratch);
        }
    }
    assert_true(failures > seeds.count);
}

// ---- Allocations. The linker sends the library's calls here. ----

static struct {
    bool is_counting;
    size_t count;
    size_t doomed;    // counted from 1; with 0, the stacks are recorded
    uint64_t *stacks; // a hash for each allocation
} allocations;

static bool must_fail(void)
{
    if (!allocations.is_counting)
        return false;
    if (!allocations.doomed && allocations.count < MAX_ALLOCATIONS) {
        void *frames[STACK_DEPTH] = {0};
        backtrace(frames, STACK_DEPTH);
        allocations.stacks[allocations.count] = trw_hash(frames, sizeof frames);
    }
    return ++allocations.count == allocations.doomed;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#define WRAP(name, parameters, arguments)                                                          \
    void *__real_##name parameters;                                                                \
    void *__wrap_##name parameters;                                                                \
    void *__wrap_##name parameters                                                                 \
    {                                                                                              \
        return must_fail() ? NULL : __real_##name arguments;                                       \
    }
WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(realloc, (void *old, size_t size), (old, size))
WRAP(libdeflate_alloc_compressor, (int level), (level))
WRAP(libdeflate_alloc_decompressor, (void), ())
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static trowel_status run_dooming(const seed *original, trial_job job, size_t doomed)
{
    allocations.count = 0;
    allocations.doomed = doomed;
    allocations.is_counting = true;
    trowel_status status = run_job(original, job);
    allocations.is_counting = false;
    return status;
}

static int compare_weights(const void *a, const void *b)
{
    size_t first = weight_of(a);
    size_t second = weight_of(b);
    return (first > second) - (first < second);
}

static void each_allocation_may_fail(void **state)
{
    trw_task *task = *state;
    trw_map failures_by_stack = {0};
    size_t reported = 0;
    allocations.stacks = trw_new(task, uint64_t, MAX_ALLOCATIONS);
    // The cheapest way to each stack comes first.
    trw_sort(seeds.items, seeds.count, sizeof(seed), compare_weights);
    for (size_t run = 0; run < JOB_COUNT * seeds.count; run++) {
        const seed *original = &seeds.items[run / JOB_COUNT];
        trial_job job = run % JOB_COUNT;
        if (!is_job_for(original, job))
            continue;
        run_dooming(original, job, 0);
        for (size_t i = 0, count = TRW_MIN(allocations.count, MAX_ALLOCATIONS); i < count; i++) {
            size_t failures = trw_map_add(task, &failures_by_stack, allocations.stacks[i], 0);
            if (failures >= effort)
                continue;
            trw_map_set(task, &failures_by_stack, allocations.stacks[i], failures + 1);
            reported += run_dooming(original, job, i + 1) == TROWEL_NO_MEMORY;
        }
    }
    print_message("%zu call stacks\n", failures_by_stack.count);
    assert_true(reported > failures_by_stack.count / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cut_samples_fail_with_a_message),
        task_test(changed_samples_are_survived),
        task_test(each_allocation_may_fail),
    };
    const char *asked = getenv("TROWEL_SWEEP");
    effort = asked ? strtoul(asked, NULL, 10) : effort;
    trw_task task = trw_task_begin(NULL);
    seeds = plant_seeds(&task);
    int failures = trw_ok(&task) ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
    trw_task_end(&task);
    return failures;
}
