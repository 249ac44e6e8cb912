// Edits in a zip.

#ifndef TRW_JOB_PACK_ZIPPED_EDITS_H
#define TRW_JOB_PACK_ZIPPED_EDITS_H

#include "job/pack/job.h"

// Adds its files to the job's, and reads their record. `name` is for messages.
TRW_MUST_USE bool trw_list_zipped_edits(trw_pack *job, const char *name, const trw_source *zip);

#endif
