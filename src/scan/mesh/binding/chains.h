// A file's chains, as far as the choice of their textures needs them.

#ifndef TRW_SCAN_MESH_BINDING_CHAINS_H
#define TRW_SCAN_MESH_BINDING_CHAINS_H

#include "asset/math.h"
#include "scan/finder.h"

// The two sides of a seam, or a point on an island's outline and one within it.
typedef struct trw_uv_pair {
    trw_vec2 first;
    trw_vec2 second;
} trw_uv_pair;

typedef TRW_LIST(trw_uv_pair) trw_uv_pairs;

typedef struct trw_mapped_chain {
    uint64_t offset;
    uint64_t end;
    const trw_find *find;
    size_t index;                   // in its find
    TRW_LIST(uint64_t) batches;     // their offsets; at least one
    TRW_LIST(uint64_t) header_ends; // of each: about where its vertices start
    bool has_uvs;
    bool has_guessed_unit; // for its UVs: no recipe gave it
    float unit;
    trw_vec2 most_uv; // in size

    // A sample of its map, once trw_sample_map has been called
    bool is_sampled;
    trw_uv_pairs seams;
    trw_uv_pairs outline;
} trw_mapped_chain;

typedef struct trw_chain_span {
    trw_mapped_chain *items;
    size_t count;
} trw_chain_span;

// In file order.
trw_chain_span trw_list_chains(trw_task *task, const trw_scan *scan);
void trw_sample_map(trw_task *task, trw_mapped_chain *chain);

#endif
