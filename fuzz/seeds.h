// Every kind of file that Trowel reads, made from the project's own samples.

#ifndef FUZZ_SEEDS_H
#define FUZZ_SEEDS_H

#include "samples.h"

typedef struct seed {
    const char *name; // starts with its family, as in "ps1/DEEP.TIM"
    const char *file; // on disk
    trw_bytes bytes;
    trowel_strings inputs; // the game file that it is or concerns, and that file's companions
    const char *scratch;   // a folder that a trial may make
    const char *edits;     // with this folder, the trial packs it into the inputs
} seed;

typedef TRW_LIST(seed) seed_list;

// Writes the seeds into a temporary folder, which goes when the task ends.
seed_list plant_seeds(trw_task *task);

void overwrite_file(const char *path, trw_bytes bytes);
void remove_folder(void *path);

#endif
