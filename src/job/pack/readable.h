// A member that Trowel could read, and cannot once it is replaced, is no use to the game either.

#ifndef TRW_JOB_PACK_READABLE_H
#define TRW_JOB_PACK_READABLE_H

#include "job/session.h"

// Fails if `old`, or anything in it, can be read and the same in `new` cannot. Each node is read in
// its own session.
TRW_MUST_USE bool trw_require_still_readable(trw_task *task, const trowel *original,
                                             const trw_node *old, const trw_node *new);

#endif
