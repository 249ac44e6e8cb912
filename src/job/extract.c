// trowel_extract: the members of containers, byte for byte.

#include "job/walk.h"
#include "job/work_folder.h"
#include "tree/open.h"

typedef struct extraction {
    trw_work_folder work;
    bool is_recursive;
} extraction;

static bool has_members(const trw_node *node)
{
    return node->listing->entry_count > node->listing->asset_count;
}

static bool opens_as_container(trw_task *task, const trw_node *node, bool is_named)
{
    const trw_format *format = trw_node_recognise(task, node);
    bool is_read = format && format->role != TRW_NAMED_ONLY && format->role != TRW_SCANNED;
    if (!is_read && !is_named)
        return false;
    const trw_file *file = trw_node_open(task, node);
    if (file && has_members(node))
        trw_copy_notes(task, file->opening);
    // A damaged picture or model is no concern of this job.
    if (!file && !is_named && format->decode)
        trw_clear_failure(task);
    return file && has_members(node);
}

// With -R, a part gives way to its owner's members.
static bool is_part_of_a_container(trw_task *task, const trw_node *node)
{
    trw_task attempt = trw_task_begin(task);
    bool is_part = node->owner && opens_as_container(&attempt, node->owner, false);
    trw_task_end(&attempt);
    return is_part;
}

static unsigned visit_node(trw_task *task, const trw_walk *walk, const trw_visit *visit)
{
    extraction *job = walk->context;
    const trw_node *node = visit->named.node;
    if (node->kind == TROWEL_FOLDER)
        return TRW_MEMBERS;
    if (node->kind != TROWEL_FILE) {
        trw_set_failure(task, TROWEL_BAD_REQUEST,
                        "this is no file; `trowel convert` writes assets");
        return 0;
    }
    if (job->is_recursive || node->disk_name || visit->depth == 0) {
        if (visit->depth > 0 && is_part_of_a_container(task, node))
            return 0;
        if (opens_as_container(task, node, visit->depth == 0))
            return TRW_MEMBERS;
        // A damaged container among the members is reported, and then written as it is.
        if (node->disk_name || !trw_report_and_continue(task))
            return 0;
    }
    if (visit->is_selected)
        trw_work_write(task, &job->work, &visit->named, visit->named.path,
                       trw_node_bytes(task, node), NULL);
    return 0;
}

trowel_status trowel_extract(trowel *session, const char *folder, unsigned flags,
                             const trowel_listener *listener)
{
    trw_call call = trw_call_begin(session, listener);
    trw_task task = trw_call_task(&call);
    extraction job = {.is_recursive = flags & TROWEL_RECURSIVE};
    if (trw_work_open(&task, &job.work, &call, folder, NULL)) {
        trw_walk walk = {&call, visit_node, &job, .obeys_only = true,
                         .left_out = job.work.folder.identity};
        trw_walk_from(&walk, job.work.inputs);
        trw_work_close(&job.work);
        if (job.work.folder.count == 0 && call.status == TROWEL_OK)
            trw_set_failure(&task, TROWEL_NOT_FOUND, "%s",
                            session->options.only.count
                                ? "--only selects no member; `trowel ls -R` lists the paths"
                                : "no container with members was found; `trowel info` says what a "
                                  "file is");
    }
    return trw_call_end_task(&call, &task, "");
}
