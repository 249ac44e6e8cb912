// A session: the inputs, the tree around them, the thread pool and the cache.

#ifndef TRW_JOB_SESSION_H
#define TRW_JOB_SESSION_H

#include "tree/node_private.h"

#define TRW_RECORD_NAME "trowel.json"

// A node, and the way that led to it.
typedef struct trw_named_node {
    const trw_node *node;
    const char *path;   // from the own name of the input on disk
    const char *output; // where `convert` puts it, less the extension
} trw_named_node;

typedef TRW_LIST(trw_named_node) trw_named_nodes;

struct trowel {
    trw_task task;
    trowel_options options;
    trw_tree *tree;
    trw_named_nodes inputs;
    trw_named_nodes disk_inputs; // the files and folders on disk that the inputs are, or lie in
    trw_map disk_input_by_name;
    trw_map disk_input_by_identity;
};

// As trowel_open, on a disk that outlasts the session. NULL is the system's.
trowel_status trw_session_open(trowel **session, trowel_strings inputs,
                               const trowel_options *options, const trw_disk *disk,
                               const trowel_listener *listener);

// Another session on the same inputs, until `task` ends. `stand_ins` may be NULL. NULL on failure.
TRW_MUST_USE trowel *trw_session_again(trw_task *task, const trowel *session,
                                       const trowel_options *options,
                                       const trw_stand_ins *stand_ins);

trw_named_node trw_name_child(trw_task *task, const trw_named_node *place, const trw_node *child);

// What a session's path leads to, within the inputs. NULL stands for all of them.
trw_named_nodes trw_find_named_nodes(trw_task *task, const trowel *session, const char *path);
// As that, for calls that take exactly one place. NULL on failure.
TRW_MUST_USE const trw_named_node *trw_find_named_node(trw_task *task, const trowel *session,
                                                       const char *path);
// What `path` leads to, or else what --palette names. NULL if there is neither, and on failure.
const trw_node *trw_find_palette(trw_task *task, const trowel *session, const char *path);

#endif
