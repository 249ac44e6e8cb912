// A bank is some pictures that a model may number: a run of them in its own file, or all those of a
// file nearby.

#ifndef TRW_SCAN_MESH_BINDING_BANKS_H
#define TRW_SCAN_MESH_BINDING_BANKS_H

#include "scan/mesh/binding/chains.h"

typedef struct trw_slot {
    const trw_node *picture;
    const char *in;           // the path of its file, or NULL for the model's own
    const trw_source *source; // of that file, if the picture's place in it is known
    uint64_t offset;
    uint64_t end;
    uint64_t header; // where that ends, or starts if the find takes it in
    uint32_t width;
    uint32_t height;
} trw_slot;

typedef struct trw_bank {
    trw_slot *slots;
    size_t count;
    bool is_only_near; // its file lies next to the model's, and no name connects them
} trw_bank;

typedef TRW_LIST(trw_bank) trw_banks;
typedef TRW_LIST(trw_slot) trw_slots;

// Whether the file says in or just before a chain which picture to draw with.
bool trw_is_at_chain(trw_chain_span chains, uint64_t offset);

// A slot for each picture, in file order. Where a picture is described several times apart from the
// chains, as by values of TEX0 with other wrapping, each description is a slot.
trw_slots trw_list_slots(trw_task *task, const trw_file *file, trw_chain_span chains);
// The slot of a mention's picture. It has no picture if that was not listed.
trw_slot trw_mentioned_slot(const trw_file *file, const trw_map *finds_by_data,
                            const trw_mention *mention);
trw_map trw_finds_by_data(trw_task *task, const trw_scan *scan);

// Cuts the slots where chains or other data lie between them.
trw_banks trw_cut_into_banks(trw_task *task, trw_slots slots, trw_chain_span chains);
// The files that --with names, those of the same stem, the members around this one, and its own
// compressed streams. Without `looks_around`, only the first.
trw_banks trw_list_nearby_banks(trw_task *task, const trw_file *file, bool looks_around);

#endif
