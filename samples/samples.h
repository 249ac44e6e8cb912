// Game files of the project's own making, for the demo, the tests, the fuzzer and the benchmarks.
// Each family of formats writes its own, from the formats' layouts and not through the library's
// writers, and the same bytes come out on every run.

#ifndef SAMPLES_SAMPLES_H
#define SAMPLES_SAMPLES_H

#include "base/buffer.h"

typedef struct sample {
    const char *path; // with forward slashes
    trw_bytes bytes;
} sample;

typedef TRW_LIST(sample) sample_list;

typedef struct sample_set {
    sample_list demo;  // goes on the demo disc: pleasant to look at, and converts with no warning
    sample_list extra; // every other variant that the readers know, each as small as it can be
} sample_set;

static inline void add_sample(trw_task *task, sample_list *list, const char *path, trw_bytes bytes)
{
    trw_append(task, list, (sample){path, bytes});
}

#define FAMILY(name) void add_##name##_samples(trw_task *task, sample_set *samples);
#include "families.h"
#undef FAMILY

sample_set make_all_samples(trw_task *task);

#endif
