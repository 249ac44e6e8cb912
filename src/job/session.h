// A session: the inputs, the tree around them, the thread pool and the cache.

#ifndef TRW_JOB_SESSION_H
#define TRW_JOB_SESSION_H

#include "tree/node_private.h"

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
    trw_map disk_input_by_key;
};

#endif
