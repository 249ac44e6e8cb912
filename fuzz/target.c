// The libFuzzer target. An input is a seed's name, a newline, and the bytes to put in its place.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "trial.h"

enum { KEEP = 0, DISCARD = -1 };

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static trw_task task;
static seed_list seeds;

static void uproot_seeds(void)
{
    trw_task_end(&task);
}

// NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer's signature
int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    (void)count, (void)arguments;
    task = trw_task_begin(NULL);
    seeds = plant_seeds(&task);
    if (!trw_ok(&task)) {
        fprintf(stderr, "%s\n", task.message);
        abort();
    }
    return atexit(uproot_seeds);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (const seed *each = seeds.items; each < seeds.items + seeds.count; each++) {
        size_t length = strlen(each->name);
        if (size > length && data[length] == '\n' && memcmp(data, each->name, length) == 0) {
            run_trial(each, (trw_bytes){data + length + 1, size - length - 1});
            return KEEP;
        }
    }
    return DISCARD;
}
