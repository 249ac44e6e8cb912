// A file that was shaped by options that `pack` does not know differs from the original although
// nobody edited it. These guards keep it from being stored as an edit.

#ifndef TRW_JOB_PACK_LOST_RECORD_H
#define TRW_JOB_PACK_LOST_RECORD_H

#include "job/pack/job.h"

// Before comparing: whether the original can be read as it was for this file. If not, an edited
// file is refused, and an untouched one is simply no edit.
bool trw_can_compare(trw_task *task, const trw_user_file *file);

// After comparing, for a file that differs: fails unless it is the user who changed it.
TRW_MUST_USE bool trw_require_real_edit(trw_task *task, const trw_pack *job,
                                        const trw_user_file *file, const trw_edit *edit);

#endif
