// From edits, and from patches that are ready, to job->mod_files.

#ifndef TRW_JOB_PACK_APPLY_H
#define TRW_JOB_PACK_APPLY_H

#include "job/pack/write_file.h"

bool trw_pack_apply(trw_pack *job, const trw_found_edits *edits, const trw_file_patches *patches);

#endif
