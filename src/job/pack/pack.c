// trowel_pack: what was edited goes back into copies of the files that it came from.

#include "base/text.h"
#include "job/pack/apply.h"
#include "job/pack/match.h"
#include "job/pack/members.h"
#include "job/pack/steps.h"

static bool only_folders_make_folders(trw_task *task, const trw_node *input)
{
    (void)task;
    return input->kind == TROWEL_FOLDER;
}

bool trw_pack_begin(trw_pack *job, const char *folder)
{
    // A patch has a name of its own, so it may lie beside the original.
    if ((folder || !(job->flags & TROWEL_DRY_RUN)) &&
        !trw_output_open(job->task, &job->folder, job->call, folder,
                         job->flags & TROWEL_PATCH ? only_folders_make_folders : NULL))
        return false;
    job->scratch =
        trw_scratch_create(job->task, job->flags & TROWEL_DRY_RUN ? NULL : job->folder.path);
    return job->scratch && trw_pair_inputs(job->task, job->call->session);
}

// A refusal of one file does not stop the writers, which may have more to name.
static bool find_edits(trw_pack *job)
{
    // The edits that come along from an earlier mod need a match too.
    if (!trw_pack_match(job) || !trw_pack_check_origins(job) ||
        !trw_for_each_user_file(job, trw_match_user_file) || !trw_pack_compare(job))
        return false;
    trowel_strings removed = job->task->options->remove;
    for (size_t i = 0; i < removed.count; i++)
        trw_remove_member(job, removed.items[i]);
    return trw_pack_refuse_strays(job);
}

bool trw_pack_prepare(trw_pack *job)
{
    if (!find_edits(job))
        return false;
    trw_found_edits edits = trw_edits_of_first_round(job);
    return trw_ok(job->task) && trw_pack_apply(job, &edits, &(trw_file_patches){0}) &&
           trw_pack_refresh(job);
}

static void pack(trw_pack *job)
{
    if (!trw_pack_prepare(job) || !trw_pack_write(job) || !trw_pack_verify(job) ||
        !trw_pack_publish(job))
        return;
    if (job->mod_files.count == 0)
        trw_tell(job->call, fact, "unchanged", trw_printable(job->task, job->edits_name));
}

trowel_status trowel_pack(trowel *session, const char *edits, const char *folder, unsigned flags,
                          const trowel_listener *listener)
{
    trw_call call = trw_call_begin(session, listener);
    trw_task task = trw_call_task(&call);
    trw_pack job = {&call, &task, TRW_LOCK_INIT, flags, .edits_name = edits ? edits : ""};
    if (trw_pack_begin(&job, folder) && trw_pack_collect_folder(&job, job.edits_name))
        pack(&job);
    return trw_call_end_task(&call, &task, "");
}

trowel_status trowel_pack_edits(trowel *session, const trowel_edit *edits, size_t count,
                                const char *folder, unsigned flags, const trowel_listener *listener)
{
    trw_call call = trw_call_begin(session, listener);
    trw_task task = trw_call_task(&call);
    trw_pack job = {&call, &task, TRW_LOCK_INIT, flags, .edits_name = "the edits"};
    if (trw_pack_begin(&job, folder) && trw_pack_collect_list(&job, edits, count))
        pack(&job);
    return trw_call_end_task(&call, &task, "");
}
