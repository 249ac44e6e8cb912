// The record of release 0.1 names no origins. But it has the hash of each PNG, and the right
// original gives that PNG again.

#ifndef TRW_JOB_PACK_OLD_RECORD_H
#define TRW_JOB_PACK_OLD_RECORD_H

#include "job/pack/job.h"

// Sets `is_foreign` for the pictures that were converted from another file.
bool trw_find_foreign_pictures(trw_pack *job);

#endif
