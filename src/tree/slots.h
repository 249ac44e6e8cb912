// Makes room for members of a new size in a container that keeps their offsets in a table.
//
// The game and each modders' tool align members differently, so each keeps the alignment that it is
// seen to have. A member that grows and shrinks again leaves the container as it was.

#ifndef TRW_TREE_SLOTS_H
#define TRW_TREE_SLOTS_H

#include "tree/edit.h"

enum { TRW_PAGE_SIZE = 4096 };

typedef struct trw_slot {
    uint64_t offset, size;     // as they were, and afterwards as they are
    uint32_t alignment;        // the game's own, which counts only if the slot has it
    const trw_source *content; // or NULL, if it stays
    trw_edit *edit;            // that brought the content
} trw_slot;

typedef struct trw_slots {
    const trw_node *node;
    trw_edit *edit;           // in whose name padding and tables change
    uint32_t least_alignment; // which all tools keep
    trw_slot *items;
    size_t count;
} trw_slots;

// Splices in the contents, and mends the padding after them. Content for a slot that was empty, or
// that shares its bytes with another, goes to the end of the file.
TRW_MUST_USE bool trw_fill_slots(trw_task *task, const trw_slots *slots);

// Brings a table of 32-bit offsets and one of sizes up to date.
bool trw_write_slot_tables(trw_task *task, const trw_slots *slots, const trw_node *directory,
                           uint64_t offsets_at, uint64_t sizes_at, bool big_endian);

// Puts `count` zeros in place of `size` old bytes.
bool trw_splice_zeros(trw_task *task, trw_edit *edit, const trw_node *node, uint64_t offset,
                      uint64_t size, uint64_t count);
bool trw_splice_patches(trw_task *task, trw_edit *edit, const trw_node *node,
                        const trw_patches *patches);

// Whether an edit gives a member the bytes that it has.
bool trw_keeps_member(trw_task *task, const trw_edit *edit);

#endif
