// Walks the tree below some nodes, on the thread pool. A failure costs only its own node.

#ifndef TRW_JOB_WALK_H
#define TRW_JOB_WALK_H

#include "job/call.h"

// Which of a file's entries to go on to.
enum { TRW_MEMBERS = 1, TRW_ASSETS = 2 };

typedef struct trw_visit {
    trw_named_node named;
    unsigned depth;   // 0 for the nodes that the walk starts at
    unsigned wanted;  // what was asked of the parent: a folder answers with this to go on
    bool is_selected; // by --only, itself or through something above it
} trw_visit;

// One of `count` stretches of a walk, of about equal bytes. Sessions that share no memory can split
// work in this way: each asset is in exactly one shard. All zeros is the whole walk.
typedef struct trw_shard {
    uint32_t index;
    uint32_t count;
} trw_shard;

typedef struct trw_walk {
    trw_call *call;
    // Does the work for one node, in a task whose notes and failure are then reported. Returns
    // the entries to go on to, or 0.
    unsigned (*visit)(trw_task *task, const struct trw_walk *walk, const trw_visit *visit);
    void *context;
    bool is_in_order;  // one node at a time, as a listing needs
    bool obeys_only;   // otherwise everything is selected
    uint64_t left_out; // the identity of a folder on disk, such as the output's
    trw_shard shard;
    // Once all that lies below a node has been visited. May be NULL.
    void (*leave)(const struct trw_walk *walk, const trw_node *node);
} trw_walk;

void trw_walk_from(const trw_walk *walk, trw_named_nodes starts);

// Such a file is quick to read only from front to back.
bool trw_lies_in_compressed_file(const trw_node *node);

// As trw_node_open, and hands on the warnings that opening gave.
TRW_MUST_USE const trw_file *trw_open_with_notes(trw_task *task, const trw_node *node);

// The visitor's answer for a walk that is after assets, as `convert` is: it goes into everything
// that may hold some, and into a pair once. *file is what it opened, or NULL.
unsigned trw_seek_assets(trw_task *task, const trw_visit *visit, const trw_file **file);

#endif
