// trowel_pack: what was edited goes back into copies of the files that it came from.

#include "job/pack/pack.h"

#include "tree/path.h"

static void end_task(void *task)
{
    trw_task_end(task);
}

trw_task *trw_pack_task(trw_pack *job, const trowel *session)
{
    trw_task *task = trw_new(job->task, trw_task, 1);
    if (task)
        *task = trw_task_begin(&session->task);
    return task && trw_defer(job->task, end_task, task) ? task : NULL;
}

const char *trw_pack_path(trw_task *task, const trowel *session, const trw_node *node)
{
    size_t top = node->disk_name ? trw_map_get(&session->disk_input_by_identity, node->identity)
                                 : TRW_ABSENT;
    if (top != TRW_ABSENT)
        return session->disk_inputs.items[top].path;
    if (!node->parent)
        return "";
    return trw_format_text(task, "%s/%s", trw_pack_path(task, session, node->parent), node->name);
}

void trw_pack_report(trw_pack *job, trw_task *task, const trw_node *node)
{
    if (trw_ok(task) && task->note_count == 0)
        return;
    trw_task scratch = trw_task_begin(task);
    trw_call_report(job->call, task, trw_pack_path(&scratch, job->call->session, node));
    trw_task_end(&scratch);
    task->notes = NULL;
    task->note_count = 0;
}

trowel *trw_pack_result(trw_pack *job, const trowel *session)
{
    trw_task *task = job->task;
    trw_stand_ins *stand_ins = trw_new(task, trw_stand_ins, 1);
    for (size_t i = 0; stand_ins && i < job->files.count; i++) {
        const trw_packed_file *file = &job->files.items[i];
        if (file->changed && trw_append(task, &stand_ins->sources, file->changed))
            trw_map_set(task, &stand_ins->by_path, trw_node_key(task, file->node),
                        stand_ins->sources.count - 1);
    }
    trowel *result = trw_session_again(task, session, &session->options, stand_ins);
    trw_prefix_failure(task, "the result cannot be read back");
    return result;
}

const trw_node *trw_pack_counterpart(trw_task *task, const trowel *session, const trw_node *node)
{
    if (node->tree == session->tree)
        return node;
    if (node->disk_name)
        return trw_node_at_disk_path(task, session->tree, trw_node_full_path(task, node));
    const trw_node *parent = trw_pack_counterpart(task, session, node->parent);
    return parent ? trw_follow_path(task, parent, node->name) : NULL;
}

static bool only_folders_make_folders(trw_task *task, const trw_node *top)
{
    (void)task;
    return top->kind == TROWEL_FOLDER;
}

static bool open_folders(trw_pack *job, const char *folder)
{
    if (!job->edits_folder || trw_disk_look(job->task, job->edits_folder).kind != TRW_DISK_FOLDER)
        return trw_fail(job->task, TROWEL_NOT_FOUND,
                        "%s is not a folder; give the one that `convert` or `extract` wrote into",
                        job->edits_folder ? job->edits_folder : "");
    if (!folder && job->flags & TROWEL_DRY_RUN)
        return true;
    // A patch has a name of its own, so it may lie beside the original.
    return trw_output_open(job->task, &job->folder, job->call, folder,
                           job->flags & TROWEL_PATCH ? only_folders_make_folders : NULL);
}

trowel_status trowel_pack(trowel *session, const char *edits, const char *folder, unsigned flags,
                          const trowel_listener *listener)
{
    trw_call call = trw_call_begin(session, listener);
    trw_task task = trw_call_task(&call);
    trw_pack job = {&call, &task, flags, .edits_folder = edits};
    if (open_folders(&job, folder) && trw_pack_find_edits(&job) &&
        trw_pack_round(&job, &job.edits)) {
        if (job.files.count == 0)
            trw_warn(&task, "nothing in %s differs from the original, so there is nothing to pack",
                     edits);
        else if (trw_pack_refresh(&job) && trw_pack_draft(&job) && trw_pack_verify(&job))
            trw_pack_publish(&job);
    }
    return trw_call_end_task(&call, &task, "");
}
