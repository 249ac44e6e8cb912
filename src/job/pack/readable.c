#include "job/pack/readable.h"

#include "tree/open.h"

static void fail_on_errors(trw_task *task, const trw_task *noted)
{
    for (const trw_note *note = noted->notes; note; note = note->next) {
        if (note->status != TROWEL_OK)
            trw_set_failure(task, note->status, "%s", note->text);
    }
}

// Of the node alone, and not of what it holds.
static bool read_node(trw_task *task, const trw_node *node)
{
    trw_asset asset;
    if (trw_is_asset(node) && trw_node_decode(task, node, &asset))
        fail_on_errors(task, task);
    if (node->kind != TROWEL_FILE)
        return trw_ok(task);
    const trw_format *format = trw_node_recognise(task, node);
    if (!format || format->role == TRW_SCANNED)
        return trw_fail(task, TROWEL_REFUSED, "it is of no known format");
    const trw_file *file = trw_node_open(task, node);
    if (file)
        fail_on_errors(task, file->opening);
    return trw_ok(task);
}

static bool could_read(trw_task *task, const trowel *original, const trw_node *old)
{
    trw_task attempt = trw_task_begin(&original->task);
    read_node(&attempt, old);
    return trw_task_abandon(task, &attempt);
}

static bool is_unchanged(trw_task *task, const trowel *original, const trw_node *old,
                         const trw_node *new)
{
    trw_task before = trw_task_begin(&original->task);
    trw_task after = trw_task_begin(task);
    const trw_source *was = trw_node_bytes(&before, old);
    const trw_source *now = trw_node_bytes(&after, new);
    bool is_same = was && now && trw_same_bytes(&after, was, now);
    trw_task_abandon(task, &before);
    trw_task_abandon(task, &after);
    return is_same;
}

bool trw_require_still_readable(trw_task *task, const trowel *original, const trw_node *old,
                                const trw_node *new)
{
    if (!could_read(task, original, old))
        return trw_ok(task);
    trw_task reading = trw_task_begin(task);
    trw_nodes children =
        read_node(&reading, new) && !trw_is_asset(new) ? trw_listed_children(new) : (trw_nodes){0};
    for (size_t i = 0; i < children.count && trw_ok(&reading); i++) {
        const trw_node *now = children.items[i];
        const trw_node *was = trw_listed_child(old, now->name);
        if (was && was->kind == now->kind &&
            !(now->kind == TROWEL_FILE && is_unchanged(&reading, original, was, now)) &&
            !trw_require_still_readable(&reading, original, was, now))
            trw_prefix_failure(&reading, "%s", now->name);
    }
    trw_drop_notes(&reading);
    return trw_task_join(task, &reading);
}
