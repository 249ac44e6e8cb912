// What lay around the files that `convert` has finished: the other files that formats read for
// them, the folders that they searched, and the names that they sought in vain.

#ifndef TRW_JOB_CONSULTED_H
#define TRW_JOB_CONSULTED_H

#include "job/work_folder.h"

// Whether all that the record has of these is as it was.
bool trw_is_consulted_unchanged(trw_task *task, trw_work_folder *work);

// Takes the session's log of lookups from *done on into the record and the journal. For one thread
// at a time.
void trw_record_lookups(trw_task *task, trw_work_folder *work, size_t *done);

#endif
