// Opening nodes: what jobs need beyond tree/node.h.

#ifndef TRW_TREE_OPEN_H
#define TRW_TREE_OPEN_H

#include "base/cache.h"
#include "tree/node_private.h"

// As trw_node_format, but a file that cannot be read is a failure.
const trw_format *trw_node_recognise(trw_task *task, const trw_node *node);

// As trw_node_children, but left out of the log of lookups.
trw_nodes trw_list_children(trw_task *task, const trw_node *node);

// Opens the file afresh in this task, and lets `trace` hear its fields from then on.
TRW_MUST_USE const trw_file *trw_node_open_traced(trw_task *task, const trw_node *node,
                                                  trw_trace *trace);
TRW_MUST_USE bool trw_file_decode(trw_task *task, const trw_file *file, const trw_entry *entry,
                                  trw_asset *asset);

// The node itself if it is an asset, or else its only asset. NULL on failure.
TRW_MUST_USE const trw_node *trw_node_asset(trw_task *task, const trw_node *node);

// A file's bytes, borrowed for each read, so that thousands cost no memory and no descriptors.
TRW_MUST_USE const trw_source *trw_borrowed_bytes(trw_task *task, const trw_node *node);

// Lets each of the nodes claim the other halves of its pair.
void trw_pair_companions(trw_task *task, trw_nodes nodes);
// The first of the files that accompany this one, or NULL. `next_part` leads to the others.
const trw_node *trw_first_part(trw_task *task, const trw_node *owner);

#endif
