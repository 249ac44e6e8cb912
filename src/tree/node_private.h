// The tree: every folder, file and asset that a session has seen, from the disk's root down.
//
// Nodes are small and last as long as the session. What is large, such as an open file or an
// unpacked member, lives in the cache and is made again when it is needed.

#ifndef TRW_TREE_NODE_PRIVATE_H
#define TRW_TREE_NODE_PRIVATE_H

#include <stdatomic.h>

#include "base/disk.h"
#include "base/map.h"
#include "base/threads.h"
#include "tree/node.h"
#include "tree/registry.h"

// What a format has sought in a folder on disk: see lookups.h.
typedef struct trw_lookup {
    const trw_node *node;     // the file that was found or read, or else the folder
    const char *missing_name; // NULL for a file, and for a folder that was listed whole
} trw_lookup;

typedef struct trw_tree {
    const trw_registry *registry;
    const trw_task *session_task; // the parent of every task that reads this tree
    trw_lock lock;                // guards the task, and listings until they are complete
    trw_task task;                // holds the nodes
    uint64_t node_count;
    trw_node *root;
    trw_node_list inputs;
    trw_node_list with_paths;
    const trw_node *palette;
    const trw_format *forced_format;
    trw_map read_files; // the identities of the files on disk that are inputs, parts, or were read
    TRW_LIST(trw_lookup) lookups;
    trw_map known_lookups;
} trw_tree;

typedef struct trw_listing {
    trw_node_list children;
    trw_map by_name;          // to positions in `children`
    const trw_node **entries; // of a file: the node of each of its entries
    size_t entry_count;
    size_t asset_count;

    // What earlier releases listed here. Its folders exist only to lead on.
    trw_node_list former;
    trw_map by_former_name;
} trw_listing;

struct trw_node {
    trw_tree *tree;
    const trw_node *parent;
    const char *name;
    uint64_t key; // a hash of its full path, which is the same in every tree
    trowel_kind kind;
    uint32_t depth; // below the file on disk that holds it
    uint64_t size;
    uint32_t width, height;

    // On disk
    const char *disk_name;
    uint64_t identity;
    uint64_t time;
    _Atomic uint64_t stored;   // the bytes that its members come from
    _Atomic uint64_t unpacked; // and those that they have come to

    // In a container
    const trw_node *container;
    size_t entry;

    // Learnt as it is needed
    trw_listing *listing;
    _Atomic(const trw_format *) format;
    _Atomic(const trw_node *) owner;
    _Atomic(const trw_node *) first_part; // of those that it owns
    const trw_node *next_part;
    _Atomic uint64_t hash; // see job/origin.h
    uint32_t namesakes;
    atomic_bool is_listed;
    atomic_bool is_recognised;
    atomic_bool is_counted;
    atomic_bool has_claimed;
    atomic_bool looks_around; // a format has gone from it, or from within it, to other files
    bool is_input;
};

// Nodes are handed out as constant, and only the tree changes them.
static inline trw_node *trw_writable(const trw_node *node)
{
    return (trw_node *)node;
}

static inline uint64_t trw_node_key(const trw_node *node)
{
    return node->key;
}

static inline bool trw_is_asset(const trw_node *node)
{
    return node->kind == TROWEL_PICTURE || node->kind == TROWEL_MODEL;
}

// A tree that lasts as long as the task.
TRW_MUST_USE trw_tree *trw_tree_create(trw_task *task, const trw_registry *registry);

// Hands any failure of the tree's task to the one that asked, and gives whether that is ok.
bool trw_unlock_tree(trw_task *task, trw_tree *tree);
// Every way from a node to other files calls this.
void trw_note_look_around(const trw_node *node);

// The node for an absolute path without links, but for its last part. Its folders are not listed.
TRW_MUST_USE const trw_node *trw_node_at_disk_path(trw_task *task, trw_tree *tree,
                                                   const char *path);
TRW_MUST_USE bool trw_list_disk_folder(trw_task *task, const trw_node *folder);
// Gives each entry of a file that was just opened its node.
TRW_MUST_USE bool trw_add_entry_nodes(trw_task *task, trw_file *file);

// Notes a file on disk that no output may replace, and tells whether one was noted.
bool trw_note_read_file(trw_task *task, const trw_node *node);
bool trw_is_read_file(trw_tree *tree, uint64_t identity);

// These need the node to have been listed.
trw_nodes trw_listed_children(const trw_node *node);
const trw_node *trw_listed_child(const trw_node *node, const char *name);
size_t trw_place_among_siblings(const trw_node *node);
const trw_node *trw_former_child(const trw_node *node, const char *name);
// The asset that takes its file's name, or NULL.
const trw_node *trw_only_asset(const trw_node *file);

// Absolute, and on through containers.
const char *trw_node_full_path(trw_task *task, const trw_node *node);
// The node itself, if it is on disk.
const trw_node *trw_node_on_disk(const trw_node *node);
bool trw_node_lies_in(const trw_node *node, const trw_node *ancestor); // or is it

// "name.ext" with a suffix that tells it from its namesakes: "name~2.ext".
const char *trw_numbered_name(trw_task *task, const char *name, uint32_t number);

#endif
