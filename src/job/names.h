// Only for session.c, which makes the first places.

#ifndef TRW_JOB_NAMES_H
#define TRW_JOB_NAMES_H

#include "job/session.h"

// Fills in the session's tops and inputs, from the tree's input nodes.
TRW_MUST_USE bool trw_name_inputs(trw_task *task, trowel *session);

#endif
