// Opening sessions: the caller's, and those that a job opens for itself.

#ifndef TRW_JOB_OPEN_SESSION_H
#define TRW_JOB_OPEN_SESSION_H

#include "job/session.h"

// As trowel_open, on a disk that outlasts the session. NULL is the system's.
trowel_status trw_session_open(trowel **session, trowel_strings inputs,
                               const trowel_options *options, const trw_disk *disk,
                               const trowel_listener *listener);

// These two last until `task` ends, and give NULL on failure.

// On the same inputs, with other options or on another disk.
TRW_MUST_USE trowel *trw_session_again(trw_task *task, const trowel *session,
                                       const trowel_options *options, const trw_disk *disk);
TRW_MUST_USE trowel *trw_session_on(trw_task *task, const char *input,
                                    const trowel_options *options);

#endif
