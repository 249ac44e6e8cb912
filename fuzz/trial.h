// One run of the library on a sample whose bytes have been changed. The fuzzer and the sweeps in
// the tests both use this, so they reach the same parsers.

#ifndef FUZZ_TRIAL_H
#define FUZZ_TRIAL_H

#include "seeds.h"

// Puts `bytes` in the seed's place, runs every job that reads it, and puts the seed back.
// Gives the first failure. It aborts where the library breaks a promise of its header.
trowel_status run_trial(const seed *original, trw_bytes bytes);

// The jobs that write the seed's pictures, models and members to disk, or what its edits change.
trowel_status run_writing_trial(const seed *original);

#endif
