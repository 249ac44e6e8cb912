// Every sample on a disk that goes bad: from some read onward, each one fails.

#include "support.h"
#include "trial.h"

enum { TRIALS = 3 };

static trowel_status run_failing_from(const seed *original, size_t read)
{
    read_count = 0;
    first_failing_read = read;
    return run_trial(original, original->bytes);
}

static void a_read_that_fails_is_reported(void **state)
{
    uint64_t random = 1;
    seed_list seeds = plant_seeds(*state);
    assert_true(seeds.count > 0);
    for (const seed *each = seeds.items; each < seeds.items + seeds.count; each++) {
        run_failing_from(each, 0);
        uint32_t count = (uint32_t)read_count;
        // When the last read fails, no later one can speak for it.
        for (size_t i = 0; count > 0 && i < TRIALS; i++) {
            size_t read = i ? 1 + random_below(&random, count) : count;
            if (run_failing_from(each, read) == TROWEL_OK)
                fail_msg("%s: read %zu of %u failed unheard", each->name, read, count);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {task_test(a_read_that_fails_is_reported)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
