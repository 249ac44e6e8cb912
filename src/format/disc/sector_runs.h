// Sets of sectors. Some games keep most of their data in those that no directory lists.

#ifndef TRW_FORMAT_DISC_SECTOR_RUNS_H
#define TRW_FORMAT_DISC_SECTOR_RUNS_H

#include "format/disc/track.h"

typedef struct trw_sector_run {
    uint64_t first;
    uint64_t count;
} trw_sector_run;

typedef TRW_LIST(trw_sector_run) trw_sector_runs;

// Lengthens the last run, if this follows on from it.
void trw_add_run(trw_task *task, trw_sector_runs *runs, trw_sector_run run);

// The track's sectors that are not among `taken`, which gets sorted.
trw_sector_runs trw_other_sectors(trw_task *task, const trw_data_track *track,
                                  trw_sector_runs *taken);

// Their data, run by run. NULL on failure.
TRW_MUST_USE trw_range *trw_data_of_runs(trw_task *task, const trw_data_track *track,
                                         const trw_sector_runs *runs);

#endif
