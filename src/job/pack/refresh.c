// A second round, on the result of the first, for what formats draw from other data, and for new
// and removed members.

#include "job/pack/apply.h"
#include "job/pack/members.h"
#include "job/pack/steps.h"
#include "job/pack/trees.h"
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
    if (trw_map_add(task, &stale->known, trw_node_key(node), count) == count)
        trw_append(task, &stale->nodes, node);
}

// What is damaged has nothing to refresh.
static unsigned visit_node(trw_task *task, const trw_walk *walk, const trw_visit *visit)
{
    stale_files *stale = walk->context;
    const trw_node *node = visit->named.node;
    const trw_format *format = trw_node_format(task, node);
    for (size_t i = 0; i < stale->job->stale_formats.count; i++) {
        if (stale->job->stale_formats.items[i] == format) {
            add_stale(stale, node);
            return 0;
        }
    }
    bool may_enter = node->kind == TROWEL_FOLDER ||
                     (format && format->writer && !format->decode && format->role == TRW_PARSED);
    may_enter = may_enter && trw_node_children(task, node).count > 0;
    if (task->status != TROWEL_SYSTEM)
        trw_clear_failure(task);
    return may_enter ? TRW_MEMBERS : 0;
}

static bool find_stale_files(stale_files *stale)
{
    trw_pack *job = stale->job;
    for (size_t i = 0; i < job->edits.count; i++) {
        const trw_found_edit *edit = job->edits.items[i];
        const trw_node *file = trw_is_asset(edit->node) ? edit->node->container : edit->node;
        const trw_writer *writer = file->format ? file->format->writer : NULL;
        if (edit->kind != TRW_EDIT_MEMBER && writer && writer->refresh)
            add_stale(stale, file);
    }
    if (job->stale_formats.count == 0)
        return trw_ok(job->task);
    trw_call quiet = trw_call_begin(job->call->session, NULL);
    trw_walk_from(&(trw_walk){&quiet, visit_node, stale, .is_in_order = true},
                  quiet.session->inputs);
    if (quiet.status == TROWEL_NO_MEMORY || quiet.status == TROWEL_SYSTEM)
        return trw_fail(job->task, quiet.status,
                        "the files that draw on the edited ones cannot be searched for");
    return trw_ok(job->task);
}

static void refresh(trw_pack *job, const trowel *session, const trw_node *old,
                    trw_file_patches *patches)
{
    const trowel *result = trw_pack_result_of(job, session);
    trw_task task = trw_task_begin(&result->task);
    trw_task reading = trw_task_begin(&session->task);
    const trw_node *original = trw_same_node_in(&reading, job, session, old);
    const trw_file *before = original ? trw_node_open(&reading, original) : NULL;
    const trw_node *node = before ? trw_same_node_in(&task, job, result, old) : NULL;
    trw_edit edit = {TRW_EDIT_REFRESH, node ? trw_node_open(&task, node) : NULL,
                     .origin = old->name, job->flags, .scratch = job->scratch};
    if (edit.file && edit.file->format == before->format &&
        before->format->writer->refresh(&task, before, &edit))
        trw_keep_all_patches(&task, job, &edit, patches);
    trw_task_abandon(&task, &reading);
    trw_pack_report(job, &task, old);
    trw_task_end(&task);
}

bool trw_pack_refresh(trw_pack *job)
{
    stale_files stale = {.job = job};
    if (!find_stale_files(&stale) || stale.nodes.count + job->member_changes.count == 0)
        return trw_pack_is_well(job);
    if (!trw_pack_open_results(job))
        return false;
    trw_file_patches patches = {0};
    for (size_t i = 0; i < stale.nodes.count; i++)
        refresh(job, job->edits.items[0]->session, stale.nodes.items[i], &patches);
    trw_relist_containers(job, &patches);
    return trw_pack_is_well(job) && trw_pack_apply(job, &(trw_found_edits){0}, &patches);
}
