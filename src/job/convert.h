// What `convert` would write, for callers that have no disk to write it to.

#ifndef TRW_JOB_CONVERT_H
#define TRW_JOB_CONVERT_H

#include "job/walk.h"

// Converts what lies at `path`, or each input if that is NULL. Each file is told as an `output`,
// and at once as `bytes`. The gallery and the record come last, unless there was no file.
trowel_status trw_convert_to_listener(trowel *session, const char *path, trw_shard shard,
                                      const trowel_listener *listener);

#endif
