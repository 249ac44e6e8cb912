// A session: the inputs, the tree around them, the thread pool and the cache.

#ifndef TRW_JOB_SESSION_H
#define TRW_JOB_SESSION_H

#include "tree/node.h"

#define TRW_RECORD_NAME "trowel.json"

// A node, and the way that led to it.
typedef struct trw_place {
    const trw_node *node;
    const char *path;   // from the own name of the input on disk
    const char *output; // where `convert` puts it, less the extension
} trw_place;

typedef TRW_LIST(trw_place) trw_places;

struct trowel {
    trw_task task;
    trowel_options options;
    trw_tree *tree;
    trw_places inputs;
    trw_places tops; // the files and folders on disk that the inputs are, or lie in
    trw_map top_by_name;
    trw_map top_by_identity;
};

// Another session on the same inputs, until `task` ends. `stand_ins` may be NULL. NULL on failure.
TRW_MUST_USE trowel *trw_session_again(trw_task *task, const trowel *session,
                                       const trowel_options *options,
                                       const trw_stand_ins *stand_ins);

trw_place trw_place_below(trw_task *task, const trw_place *place, const trw_node *child);

// What a session's path leads to, within the inputs. NULL stands for all of them.
trw_places trw_find_places(trw_task *task, const trowel *session, const char *path);
// As that, for calls that take exactly one place. NULL on failure.
TRW_MUST_USE const trw_place *trw_find_place(trw_task *task, const trowel *session,
                                             const char *path);
// What `path` leads to, or else what --palette names. NULL if there is neither, and on failure.
const trw_node *trw_find_palette(trw_task *task, const trowel *session, const char *path);

#endif
