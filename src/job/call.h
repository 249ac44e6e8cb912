// One call of the public interface: its listener, its status so far, and whether to stop.

#ifndef TRW_JOB_CALL_H
#define TRW_JOB_CALL_H

#include "job/session.h"

typedef struct trw_call {
    trowel *session;
    trowel_listener listener;
    trw_lock lock;
    trowel_status status;
    double progress;
    atomic_bool is_cancelled;
} trw_call;

trw_call trw_call_begin(trowel *session, const trowel_listener *listener);

// A task for a part of the call, on any thread.
trw_task trw_call_task(const trw_call *call);
// Tells the listener a task's notes and failure.
void trw_call_report(trw_call *call, const trw_task *task, const char *path);
// Reports the task, ends it, and gives the call's status so far.
trowel_status trw_call_end_task(trw_call *call, trw_task *task, const char *path);

// Runs one of the listener's callbacks, if it has it: trw_tell(call, entry, &entry).
#define trw_tell(call, callback, ...)                                                              \
    do {                                                                                           \
        if ((call)->listener.callback) {                                                           \
            trw_lock_acquire(&(call)->lock);                                                       \
            (call)->listener.callback((call)->listener.user, __VA_ARGS__);                         \
            trw_lock_release(&(call)->lock);                                                       \
        }                                                                                          \
    } while (false)

// TROWEL_OK is a warning. Any other status becomes the call's, unless it has one.
void trw_tell_message(trw_call *call, trowel_status status, const char *path, const char *text);
// Adds to the share that is done. The listener may answer by cancelling the call.
void trw_tell_progress(trw_call *call, double share);

#endif
