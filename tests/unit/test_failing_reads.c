// Every sample on a disk that goes bad: from some read onward, each one fails.

#include <errno.h>
#include <unistd.h>

#include "support.h"
#include "trial.h"

enum { TRIALS = 3 };

static size_t reads;
static size_t first_failing_read; // counted from 1; with 0, none fails

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
ssize_t __real_pread64(int file, void *out, size_t size, off_t offset);
ssize_t __wrap_pread64(int file, void *out, size_t size, off_t offset);
ssize_t __wrap_pread64(int file, void *out, size_t size, off_t offset)
{
    if (++reads < first_failing_read || !first_failing_read)
        return __real_pread64(file, out, size, offset);
    errno = EIO;
    return -1;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static trowel_status run_failing_from(const seed *original, size_t read)
{
    reads = 0;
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
        uint32_t count = (uint32_t)reads;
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
