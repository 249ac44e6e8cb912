// One run of the library on a sample whose bytes have been changed. The fuzzer and the sweeps in
// the tests both use this, so they reach the same parsers.

#ifndef FUZZ_TRIAL_H
#define FUZZ_TRIAL_H

#include "seeds.h"

// Runs every job that reads the seed, with `bytes` in its place.
// Gives the first failure. It aborts where the library breaks a promise of its header.
trowel_status run_trial(const seed *original, trw_bytes bytes);

// Cheapest first. Those from JOB_CONVERT on write files, and are no part of run_trial.
typedef enum trial_job {
    JOB_DESCRIBE,
    JOB_EXPORT,
    JOB_SCAN,
    JOB_CHECK,
    JOB_TRY_PACK,
    JOB_CONVERT,
    JOB_EXTRACT,
    JOB_PACK,
    JOB_PATCH,
    JOB_COUNT,
} trial_job;

// A seed with edits is packed, and any other is read.
bool is_job_for(const seed *original, trial_job job);
trowel_status run_job(const seed *original, trial_job job); // on the seed as it is

#endif
