#include "job/call.h"

#include <stdio.h>

#include "base/text.h"

enum { SHOWN_SIZE = 4096 };

trw_call trw_call_begin(trowel *session, const trowel_listener *listener)
{
    return (trw_call){
        .session = session,
        .listener = listener ? *listener : (trowel_listener){0},
        .lock = TRW_STATIC_LOCK_INIT,
    };
}

trw_task trw_call_task(const trw_call *call)
{
    return trw_task_begin(&call->session->task);
}

void trw_tell_message(trw_call *call, trowel_status status, const char *path, const char *text)
{
    char shown_path[SHOWN_SIZE];
    char shown_text[SHOWN_SIZE];
    trw_copy_printable(shown_path, sizeof shown_path, path ? path : "");
    trw_copy_printable(shown_text, sizeof shown_text, text);
    trw_lock_acquire(&call->lock);
    if (call->status == TROWEL_OK)
        call->status = status;
    if (call->listener.message)
        call->listener.message(call->listener.user,
                               &(trowel_message){status, shown_path, shown_text});
    trw_lock_release(&call->lock);
}

void trw_call_report(trw_call *call, const trw_task *task, const char *path)
{
    for (const trw_note *note = task->notes; note; note = note->next)
        trw_tell_message(call, note->status, path, note->text);
    if (task->note_count > TRW_MAX_NOTES) {
        char text[64];
        snprintf(text, sizeof text, "and %zu more", task->note_count - TRW_MAX_NOTES);
        trw_tell_message(call, task->unlisted_status, path, text);
    }
    if (!trw_ok(task))
        trw_tell_message(call, task->status, path, task->message);
}

trowel_status trw_call_end_task(trw_call *call, trw_task *task, const char *path)
{
    trw_call_report(call, task, path);
    trw_task_end(task);
    trw_lock_acquire(&call->lock);
    trowel_status status = call->status;
    trw_lock_release(&call->lock);
    return status;
}

void trw_tell_progress(trw_call *call, double share)
{
    if (!call->listener.progress)
        return;
    trw_lock_acquire(&call->lock);
    call->progress = TRW_MIN(call->progress + share, 1);
    if (!call->is_cancelled && !call->listener.progress(call->listener.user, call->progress)) {
        call->is_cancelled = true;
        call->status = TROWEL_CANCELLED;
    }
    trw_lock_release(&call->lock);
}
