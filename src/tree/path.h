// Paths as users type them: with either slash, in any letter case, and on through containers.

#ifndef TRW_TREE_PATH_H
#define TRW_TREE_PATH_H

#include "tree/node_private.h"

// Both give NULL on failure, whose message says where the path went astray.
TRW_MUST_USE const trw_node *trw_follow_disk_path(trw_task *task, trw_tree *tree, const char *path);
TRW_MUST_USE const trw_node *trw_follow_path(trw_task *task, const trw_node *start,
                                             const char *path);

#endif
