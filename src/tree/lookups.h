// A log of what formats have looked for besides the file in hand. With it `convert` can tell later
// whether a file would still give the same.

#ifndef TRW_TREE_LOOKUPS_H
#define TRW_TREE_LOOKUPS_H

#include "tree/node_private.h"

// These do nothing unless the folder or file is on disk. Each thing is logged once.
void trw_log_found(trw_task *task, const trw_node *file);
void trw_log_missing(trw_task *task, const trw_node *folder, const char *name);
// Its files are logged too, as they are read.
void trw_log_listing(trw_task *task, const trw_node *folder);
void trw_log_read(trw_task *task, const trw_node *file);

// False at the log's end.
bool trw_get_lookup(trw_tree *tree, size_t index, trw_lookup *lookup);

#endif
