// A walk in order takes one file at a time. This scans the next ones on all threads, and leaves
// them open in the cache.

#ifndef TRW_JOB_SCAN_AHEAD_H
#define TRW_JOB_SCAN_AHEAD_H

#include "job/walk.h"

// Is called at each visit of a walk from `starts`. What fails is left for the walk to report.
void trw_scan_ahead(const trw_walk *walk, const trw_visit *visit, trw_named_nodes starts);

#endif
