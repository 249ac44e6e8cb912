// Every kind of file that Trowel reads, made from the project's own samples.

#ifndef FUZZ_SEEDS_H
#define FUZZ_SEEDS_H

#include "base/disk_table.h"
#include "samples.h"

typedef struct seed {
    const char *name; // starts with its family, as in "ps1/DEEP.TIM"
    const char *file; // on the disk
    trw_bytes bytes;
    trowel_strings inputs; // the game file that it is or concerns, and that file's companions
    const char *edits;     // with this folder, the trial packs it into the inputs
    trw_disk *disk;        // in memory; all the seeds share it
} seed;

typedef TRW_LIST(seed) seed_list;

// They last until the task ends.
seed_list plant_seeds(trw_task *task);

// Puts a file on a memory disk. It is read in pieces, as a real one is, and those are counted.
void plant_file(trw_task *task, trw_disk *disk, const char *path, trw_bytes bytes);
extern size_t read_count;
extern size_t first_failing_read; // counted from 1; with 0, none fails

#endif
