// The names of things, in both directions: from a node to its path and its output, and back.

#ifndef TRW_JOB_NAMES_H
#define TRW_JOB_NAMES_H

#include "job/session.h"

// Fills in the session's inputs and disk_inputs, from the tree's input nodes.
TRW_MUST_USE bool trw_name_inputs(trw_task *task, trowel *session);

// ---- From a node ----

trw_named_node trw_name_child(trw_task *task, const trw_named_node *parent, const trw_node *child);
// For a node of any session on the same inputs. What lies outside them gets its absolute path.
trw_named_node trw_name_node(trw_task *task, const trowel *session, const trw_node *node);
bool trw_is_disk_input(const trowel *session, const trw_node *node);

// Of an asset's PNG or GLB, below the output folder.
const char *trw_output_name(trw_task *task, const trw_named_node *asset, uint32_t palette);

// ---- From a path ----

// The file or folder on disk that a path or an output's name starts with, or NULL.
const trw_named_node *trw_disk_input_of(trw_task *task, const trowel *session, const char *path);
// What a path leads to, within the inputs or beside them. NULL on failure.
TRW_MUST_USE const trw_node *trw_node_at_path(trw_task *task, const trowel *session,
                                              const char *path);
// The last node on a path that is on disk, found without opening any file; or NULL.
const trw_node *trw_disk_file_on_path(trw_task *task, const trowel *session, const char *path);

// What a path leads to, within the inputs. NULL stands for all of them.
trw_named_nodes trw_find_named_nodes(trw_task *task, const trowel *session, const char *path);
// As that, for calls that take exactly one. NULL on failure.
TRW_MUST_USE const trw_named_node *trw_find_named_node(trw_task *task, const trowel *session,
                                                       const char *path);
// What `path` leads to, or else what --palette names. NULL if there is neither, and on failure.
const trw_node *trw_find_palette(trw_task *task, const trowel *session, const char *path);

// ---- From an output's name. A miss is no failure, but a container that cannot be opened is. ----

// Follows the folders of *name as far as they lead, and leaves the rest there.
const trw_node *trw_follow_output_folders(trw_task *task, const trowel *session, const char **name);
// The file that `extract` would write under this name.
const trw_node *trw_member_named(trw_task *task, const trowel *session, const char *name);

typedef struct trw_output_match {
    const trw_node *asset; // or NULL
    uint32_t palette;
    bool is_tmx;  // the asset's Tiled map
    bool is_near; // as "pl1010.glb" and "pl1010.wmb.glb.glb" are to "pl1010.wmb.glb"
} trw_output_match;

// The asset that `convert` would write under this name, or under the one name that is near it.
trw_output_match trw_asset_for_output(trw_task *task, const trowel *session, const char *name);

#endif
