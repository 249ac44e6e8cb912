// Finds the asset or member that a user's file stands for, and the options that shaped the file.

#ifndef TRW_JOB_PACK_MATCH_H
#define TRW_JOB_PACK_MATCH_H

#include "job/pack/job.h"

bool trw_pack_match(trw_pack *job);
// For a file that is to be compared after all. Does nothing for an untouched one.
void trw_match_user_file(trw_task *task, trw_pack *job, trw_user_file *file);

#endif
