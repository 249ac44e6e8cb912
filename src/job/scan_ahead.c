#include "job/scan_ahead.h"

#include "base/pool.h"
#include "tree/open.h"

// What the cache is sure to keep
enum { MOST_NODES = 64, MOST_BYTES = 48 << 20 };

typedef struct batch {
    trw_call *call;
    trw_task task;
    trw_node_list files;
    size_t node_count;
    uint64_t size;
} batch;

static bool has_room(const batch *own)
{
    return own->node_count < MOST_NODES && own->size < MOST_BYTES && trw_ok(&own->task);
}

static void gather(batch *own, const trw_node *node)
{
    own->node_count++;
    if (node->kind == TROWEL_FILE && !node->owner) {
        own->size += TRW_MIN(node->size, MOST_BYTES);
        if (own->size < MOST_BYTES)
            trw_append(&own->task, &own->files, node);
    } else if (node->kind == TROWEL_FOLDER) {
        trw_nodes children = trw_list_children(&own->task, node);
        trw_pair_companions(&own->task, children);
        for (size_t i = 0; i < children.count && has_room(own); i++)
            gather(own, children.items[i]);
    }
}

static void gather_from(batch *own, const trw_visit *visit, trw_named_nodes starts)
{
    const trw_node *node = visit->named.node;
    gather(own, node);
    for (unsigned depth = visit->depth; depth > 0; depth--, node = node->parent) {
        trw_nodes siblings = trw_listed_children(node->parent);
        for (size_t i = trw_place_among_siblings(node) + 1; i < siblings.count && has_room(own);
             i++)
            gather(own, siblings.items[i]);
    }
    bool is_past = false;
    for (size_t i = 0; i < starts.count && has_room(own); i++) {
        if (is_past)
            gather(own, starts.items[i].node);
        is_past |= starts.items[i].node == node;
    }
}

static void scan_one(void *context, size_t index)
{
    const batch *own = context;
    trw_task task = trw_call_task(own->call);
    const trw_node *node = own->files.items[index];
    const trw_format *format = trw_node_recognise(&task, node);
    if ((!format || format->role == TRW_SCANNED) && !own->call->is_cancelled)
        (void)!trw_node_open(&task, node);
    trw_task_end(&task);
}

void trw_scan_ahead(const trw_walk *walk, const trw_visit *visit, trw_named_nodes starts)
{
    const trw_node *node = visit->named.node;
    const trowel *session = walk->call->session;
    if (node->kind != TROWEL_FILE || node->is_recognised || node->owner ||
        session->options.threads == 1 || session->options.no_scan ||
        (node->container && trw_lies_in_compressed_file(node->container)))
        return;
    batch own = {walk->call, .task = trw_call_task(walk->call)};
    gather_from(&own, visit, starts);
    trw_parallel_for(own.task.pool, own.files.count, scan_one, &own);
    trw_task_end(&own.task);
}
