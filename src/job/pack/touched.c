#include "job/pack/touched.h"

#include "job/pack/own_files.h"
#include "job/pack/steps.h"

trowel_status trw_find_touched_files(trowel *session, const trw_touched_search *search,
                                     const trowel_listener *listener)
{
    trw_call call = trw_call_begin(session, listener);
    trw_task task = trw_call_task(&call);
    trw_pack job = {&call,
                    &task,
                    TRW_LOCK_INIT,
                    TROWEL_DRY_RUN,
                    .edits_name = search->name,
                    .known_files = search->known};
    // A folder stays with its record, but these files leave theirs behind.
    if (!search->zip)
        trw_pack_collect_folder(&job, search->name);
    else if (trw_pack_begin(&job, NULL) && trw_pack_collect_zip(&job, search->name, search->zip))
        trw_pack_check_origins(&job);
    for (size_t i = 0; i < job.user_files.count && trw_ok(&task); i++) {
        const trw_user_file *file = &job.user_files.items[i];
        trw_task each = trw_task_begin(&task);
        if (file->recorded
                ? !file->is_untouched
                : !trw_is_system_file(&each, file->name) && !trw_is_project_file(file->name))
            search->take(&each, search->context, file);
        trw_call_end_task(&call, &each, file->origin);
    }
    return trw_call_end_task(&call, &task, "");
}
