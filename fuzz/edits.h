// Seeds for `pack`, in the family "pack": the smallest sample of each format that has a writer,
// with a picture and a model of it edited. The sample, each GLB, some PNGs and a trowel.json are
// seeds.

#ifndef FUZZ_EDITS_H
#define FUZZ_EDITS_H

#include "seeds.h"

// The task has the seeds' disk.
void plant_edits(trw_task *task, seed_list *seeds);

#endif
