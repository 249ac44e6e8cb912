// For a search whose result must not depend on what was opened first, as a folder's order does.

#ifndef TRW_TREE_SORTED_CHILDREN_H
#define TRW_TREE_SORTED_CHILDREN_H

#include "tree/node.h"

// As trw_node_children, in the order of their names. The list is in `task`.
trw_nodes trw_sorted_children(trw_task *task, const trw_node *node);

#endif
