// Changes to a source. Applied together they give another source, which holds only the changes and
// reads all else from the first, so a changed disc costs no memory.

#ifndef TRW_BASE_PATCH_H
#define TRW_BASE_PATCH_H

#include "base/source.h"

// `content`, of any size, takes the place of `size` bytes at `offset`.
typedef struct trw_patch {
    const char *origin; // the file that asked for it
    uint64_t offset;
    uint64_t size;
    const trw_source *content;
    const trw_source *mask; // the bits that it insists on; with NULL, the bytes that it changes
    size_t order;           // set while they are sorted
} trw_patch;

typedef TRW_LIST(trw_patch) trw_patches;

// The patch that puts `bytes` at `offset`, cut down to the units of `unit_bits` bits (4, or whole
// bytes) that change. Its size is 0 if none does. The bytes are copied.
TRW_MUST_USE bool trw_patch_from_difference(trw_task *task, const trw_source *old, uint64_t offset,
                                            trw_bytes bytes, unsigned unit_bits, trw_patch *patch);

// Whether its mask has bytes of its own, which last only as long as its task.
bool trw_has_own_mask(const trw_patch *patch);

// Sorts the patches and merges those that overlap. Two that disagree are refused, by their origins.
TRW_MUST_USE bool trw_merge_patches(trw_task *task, const trw_source *old, trw_patches *patches);
// Merges them too. NULL on failure.
TRW_MUST_USE const trw_source *trw_apply_patches(trw_task *task, const trw_source *old,
                                                 trw_patches *patches);

// Fails the task with the one message for two edits that cannot both hold.
bool trw_refuse_conflict(trw_task *task, const char *first, const char *second, const char *what);

#endif
