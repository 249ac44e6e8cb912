// A second round, on the result of the first, for what formats draw from other data.

#include "job/pack/pack.h"
#include "job/walk.h"
#include "tree/open.h"

typedef struct stale_files {
    trw_pack *job;
    trw_node_list nodes;
    trw_map known;
} stale_files;

static void add_stale(stale_files *stale, const trw_node *node)
{
    trw_task *task = stale->job->task;
    size_t count = stale->nodes.count;
    if (trw_map_add(task, &stale->known, trw_node_key(task, node), count) == count)
        trw_append(task, &stale->nodes, node);
}

// What is damaged has nothing to refresh.
static unsigned visit_node(trw_task *task, const trw_walk *walk, const trw_visit *visit)
{
    stale_files *stale = walk->context;
    const trw_node *node = visit->place.node;
    const trw_format *format = trw_node_format(task, node);
    for (size_t i = 0; i < stale->job->fed_formats.count; i++) {
        if (stale->job->fed_formats.items[i] == format) {
            add_stale(stale, node);
            return 0;
        }
    }
    bool may_enter =
        node->kind == TROWEL_FOLDER || (format && format->writer && format->writer->rebuild &&
                                        !format->decode && format->role != TRW_SCANNED);
    may_enter = may_enter && trw_node_children(task, node).count > 0;
    if (task->status != TROWEL_SYSTEM)
        trw_clear_failure(task);
    return may_enter ? TRW_MEMBERS : 0;
}

static void refresh(trw_pack *job, const trowel *session, trowel *result, const trw_node *old,
                    trw_pendings *edits)
{
    trw_task *task = trw_pack_task(job, result);
    if (!task)
        return;
    trw_task reading = trw_task_begin(&session->task);
    const trw_node *original = trw_pack_counterpart(&reading, session, old);
    const trw_file *before = original ? trw_node_open(&reading, original) : NULL;
    const trw_node *node = before ? trw_pack_counterpart(task, result, old) : NULL;
    trw_pending pending = {task, {TRW_EDIT_REFRESH, .origin = old->name}, result, node};
    pending.edit.file = node ? trw_node_open(task, node) : NULL;
    if (pending.edit.file && pending.edit.file->format == before->format)
        before->format->writer->refresh(task, before, &pending.edit);
    if (reading.status == TROWEL_NO_MEMORY || reading.status == TROWEL_SYSTEM)
        trw_set_failure(task, reading.status, "%s", reading.message);
    trw_pack_report(job, task, old);
    if (trw_ok(task) && pending.edit.patches.count > 0)
        trw_append(job->task, edits, trw_copy(job->task, &pending, sizeof pending));
    else
        trw_task_end(task);
    trw_task_end(&reading);
}

bool trw_pack_refresh(trw_pack *job)
{
    stale_files stale = {.job = job};
    for (size_t i = 0; i < job->edits.count; i++) {
        const trw_file *file = job->edits.items[i]->edit.file;
        if (file && file->format->writer && file->format->writer->refresh)
            add_stale(&stale, file->node);
    }
    if (job->fed_formats.count) {
        trw_call quiet = trw_call_begin(job->call->session, NULL);
        trw_walk_from(&(trw_walk){&quiet, visit_node, &stale, .is_in_order = true},
                      quiet.session->inputs);
        if (quiet.status == TROWEL_NO_MEMORY || quiet.status == TROWEL_SYSTEM)
            return trw_fail(job->task, quiet.status,
                            "the files that draw on the edited ones cannot be searched for");
    }
    if (stale.nodes.count == 0)
        return trw_pack_is_well(job);
    const trowel *session = job->edits.items[0]->session;
    trowel *result = trw_pack_result(job, session);
    trw_pendings edits = {0};
    for (size_t i = 0; result && i < stale.nodes.count; i++)
        refresh(job, session, result, stale.nodes.items[i], &edits);
    return trw_pack_is_well(job) && trw_pack_round(job, &edits);
}
