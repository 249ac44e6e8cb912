// trowel_list: members and assets, named but not decoded.

#include "job/list.h"
#include "job/names.h"

#include "base/pool.h"
#include "job/walk.h"
#include "tree/open.h"
#include "tree/registry.h"

void trw_tell_entry(trw_task *task, trw_call *call, const trw_named_node *named, unsigned depth)
{
    const trw_node *node = named->node;
    const trw_node *owner = node->owner;
    trw_task attempt = trw_task_begin(task); // whoever opens the file says why it cannot be read
    const trw_format *format = trw_ok(task) ? trw_node_recognise(&attempt, node) : NULL;
    trw_clear_failure(&attempt);
    trw_task_join(task, &attempt);
    trowel_entry entry = {
        .path = named->path,
        .name = node->name,
        .kind = node->kind,
        .format = format ? format->name : NULL,
        .part_of = owner ? owner->name : NULL,
        .size = node->size,
        .width = node->width,
        .height = node->height,
        .depth = depth,
    };
    trw_tell(call, entry, &entry);
}

typedef struct recognition {
    const trw_task *task;
    trw_nodes nodes;
} recognition;

static void recognise_one(void *context, size_t index)
{
    const recognition *work = context;
    trw_task task = trw_task_begin(work->task);
    trw_node_recognise(&task, work->nodes.items[index]);
    trw_task_end(&task);
}

static bool is_entered(trw_task *task, const trw_visit *visit, bool is_recursive)
{
    const trw_node *node = visit->named.node;
    if (visit->depth > 0 && (!is_recursive || node->owner))
        return false;
    if (node->kind != TROWEL_FILE)
        return node->kind == TROWEL_FOLDER;
    const trw_format *format = trw_node_recognise(task, node);
    if (visit->depth > 0 && (!format || format->role == TRW_SCANNED))
        return false;
    if (!format && task->options->no_scan)
        return false;
    return trw_open_with_notes(task, node) != NULL;
}

static unsigned visit_node(trw_task *task, const trw_walk *walk, const trw_visit *visit)
{
    const trw_node *node = visit->named.node;
    const bool *is_recursive = walk->context;
    if (visit->depth > 0)
        trw_tell_entry(task, walk->call, &visit->named, visit->depth - 1);
    if (!is_entered(task, visit, *is_recursive)) {
        if (visit->depth == 0 && trw_ok(task))
            trw_tell_entry(task, walk->call, &visit->named, 0);
        return 0;
    }
    // Entries are told in order, but recognising them need not be.
    recognition work = {task, trw_node_children(task, node)};
    trw_parallel_for(task->pool, work.nodes.count, recognise_one, &work);
    return TRW_MEMBERS | TRW_ASSETS;
}

trowel_status trowel_list(trowel *session, const char *path, unsigned flags,
                          const trowel_listener *listener)
{
    trw_call call = trw_call_begin(session, listener);
    trw_task task = trw_call_task(&call);
    bool is_recursive = flags & TROWEL_RECURSIVE;
    trw_walk walk = {&call, visit_node, &is_recursive, .is_in_order = true};
    trw_walk_from(&walk, trw_find_named_nodes(&task, session, path));
    return trw_call_end_task(&call, &task, path);
}
