// What a find of meshes holds, and the way from there back to its batches.

#ifndef TRW_SCAN_MESH_FOUND_FOUND_H
#define TRW_SCAN_MESH_FOUND_FOUND_H

#include "scan/finder.h"
#include "scan/mesh/packets/chain.h"
#include "scan/mesh/reading/apply_reading.h"
#include "scan/mesh/reading/recipe.h"
#include "scan/plain/indices.h"
#include "scan/request.h"

// What the finds of one file share.
typedef struct trw_mesh_scan {
    trw_scan_request request;
    trw_recipe recipe; // the user's, and the rules that were inferred
} trw_mesh_scan;

typedef struct trw_found_chain {
    uint64_t offset;
    uint64_t end; // of its commands, and of the data right after them
    trw_chain_addressing addressing;
    trw_faces outside_faces; // of its entries, where they lie outside the packets
} trw_found_chain;

// The `data` of a find.
typedef struct trw_found_meshes {
    const trw_mesh_scan *scan;
    TRW_LIST(trw_found_chain) chains;
    TRW_LIST(const trw_rules *) layouts;
} trw_found_meshes;

// NULL if it is a find of another kind.
static inline const trw_found_meshes *trw_meshes_of(const trw_find *find)
{
    return find->finder->finds_chains ? find->data : NULL;
}

// Goes through the batches of one chain that some rule reads.
typedef struct trw_chain_reader {
    const trw_recipe *recipe;
    trw_batches batches;
    size_t next;
    trw_faces outside_faces;
    trw_reading undrawn; // the rule's reading, where those faces take the place of its own

    const trw_rules *rules; // of the batch in view
    const trw_rule *rule;
    trw_batch_view view;
} trw_chain_reader;

// Unpacks the chain into `task`. NULL on failure.
TRW_MUST_USE trw_chain_reader *trw_read_chain(trw_task *task, const trw_find *find, size_t index);
bool trw_next_batch(trw_chain_reader *reader);

// The bits of a cell that are a flag, and no part of a float's value.
uint32_t trw_flag_bits_of(const trw_reading *reading, const trw_field *field, size_t cell);
// The same for equal positions, whatever a flag in a float's lowest bit says.
uint64_t trw_position_key(trw_vec3 position, const trw_reading *reading);

#endif
