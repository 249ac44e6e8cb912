// Failures and warnings, gathered by kind: messages that differ only in numbers and names are one.

#ifndef TRW_JOB_PROBLEMS_H
#define TRW_JOB_PROBLEMS_H

#include "base/map.h"

typedef struct trw_problems {
    TRW_LIST(trowel_problem) kinds;
    trw_map by_pattern;
} trw_problems;

// Counts a problem, and keeps it as its kind's example if its path comes first.
void trw_problems_add(trw_task *task, trw_problems *problems, trowel_problem problem);
// Failures first, then the most frequent. Nothing may be added afterwards.
void trw_problems_sort(trw_problems *problems);

#endif
