// Adding members to a container and removing them: what trw_writer.relist is given.

#ifndef TRW_TREE_RELIST_H
#define TRW_TREE_RELIST_H

#include "tree/edit.h"

typedef struct trw_new_member {
    const char *origin; // the user's file
    const char *path;   // below the container, with forward slashes
    const trw_source *bytes;
    // The last member in the same folder, and with the same extension if there is one; or NULL.
    const trw_entry *sibling;
} trw_new_member;

struct trw_relisting {
    TRW_LIST(trw_new_member) added;
    const bool *is_removed; // for each of the file's entries
};

// For the hook of an asset that needs one more file, such as a new motion. The container's `relist`
// gets it later. NULL bytes pass on their failure.
bool trw_add_new_member(trw_task *task, trw_edit *edit, const trw_node *container, const char *name,
                        const trw_source *bytes);

// The path as the container would store it: with its sibling's folder, spelt as that one has it, or
// else with this `slash`. Refuses any but ASCII. "" on failure.
const char *trw_stored_path(trw_task *task, const trw_new_member *member, char slash);

// Clears the bytes of each removed member that shares them with no other, in the file `node`, which
// is the source of entries `first` to `end`. Nothing moves.
bool trw_clear_removed(trw_task *task, trw_edit *edit, const trw_relisting *change,
                       const trw_node *node, size_t first, size_t end);

#endif
