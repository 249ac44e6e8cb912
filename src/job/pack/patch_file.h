// What --patch writes in place of a file of the mod.

#ifndef TRW_JOB_PACK_PATCH_FILE_H
#define TRW_JOB_PACK_PATCH_FILE_H

#include "job/pack/job.h"

// From the file's old bytes to `content`. NULL on failure.
TRW_MUST_USE const trw_source *trw_make_patch_file(trw_task *task, const trw_pack *job,
                                                   const trw_mod_file *file,
                                                   const trw_source *content);

#endif
