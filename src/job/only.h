// --only: globs that pick among paths.

#ifndef TRW_JOB_ONLY_H
#define TRW_JOB_ONLY_H

#include "base/task.h"

// Whether a glob matches the path from one of its names on. With no globs, everything is selected.
bool trw_only_selects(trw_task *task, const char *path);
// Whether a glob could match what a scan finds in this file, under a name such as 0001a2c0.png. If
// none can, scanning would be wasted.
bool trw_only_may_select_finds(trw_task *task, const char *path);
// Whether a glob with no wildcard names this file, and goes on to something in it.
bool trw_only_leads_into(trw_task *task, const char *path);
// Whether any of the globs matches the end of the path, from some name on.
bool trw_globs_match(trw_task *task, trowel_strings globs, const char *path);

#endif
