// What a format may ask of the tree: the way to other files, in folders and containers alike.
//
// Whatever is opened is lent until `task` ends, and is shared with everyone else who asks. Two
// files whose `open` needs the other one open fail with a message, so a pair reads its other half's
// bytes.

#ifndef TRW_TREE_NODE_H
#define TRW_TREE_NODE_H

#include "tree/format.h"

typedef struct trw_nodes {
    const trw_node *const *items;
    size_t count;
} trw_nodes;

typedef TRW_LIST(const trw_node *) trw_node_list;

const char *trw_node_name(const trw_node *node); // safe, and unique among its siblings
trowel_kind trw_node_kind(const trw_node *node);
uint64_t trw_node_size(const trw_node *node);
bool trw_node_is_input(const trw_node *node); // the user named this very one
// The folder or container that holds it. This goes on above the inputs; NULL at the disk's root.
const trw_node *trw_node_parent(const trw_node *node);

// ---- Finding. A miss is NULL and no failure. Names match in any letter case. ----

// What `path` leads to, from `start` downwards through folders and containers. ".." leads nowhere.
const trw_node *trw_find_below(trw_task *task, const trw_node *start, const char *path);
// The file beside `node` with the same stem and this extension, unless that is `node` itself.
const trw_node *trw_find_same_stem(trw_task *task, const trw_node *node, const char *extension);
// trw_find_below from each of the node's parents, nearest first, then from each --with path.
const trw_node *trw_find_nearby(trw_task *task, const trw_node *node, const char *path);

// What the user named, and the --with paths, in the session that `any` belongs to.
trw_nodes trw_inputs(const trw_node *any);
trw_nodes trw_with_paths(const trw_node *any);
// The file that --palette names, or NULL.
const trw_node *trw_palette_file(const trw_node *any);
const struct trw_registry *trw_node_registry(const trw_node *any);
// The one node that is above all others: a subject for values cached once a session.
const trw_node *trw_root(const trw_node *any);

// ---- Opening. A failure is the task's; for an optional file, use trw_warn_and_continue. ----

// In stored order. Empty for a file of no known format.
trw_nodes trw_node_children(trw_task *task, const trw_node *node);
// A file's format, or NULL if it has none or cannot be read.
const trw_format *trw_node_format(trw_task *task, const trw_node *node);
TRW_MUST_USE const trw_source *trw_node_bytes(trw_task *task, const trw_node *node);
TRW_MUST_USE const trw_file *trw_node_open(trw_task *task, const trw_node *node);
// Decodes and validates an asset, or the only asset of a file.
TRW_MUST_USE bool trw_node_decode(trw_task *task, const trw_node *node, trw_asset *asset);
// Frees what the cache holds for a file or a folder that a walk has finished with.
void trw_node_forget(struct trw_cache *cache, const trw_node *node);

// For trw_format.claim: `part` is walked only as a part of `owner`.
void trw_claim(const trw_node *owner, const trw_node *part);

#endif
