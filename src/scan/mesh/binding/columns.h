// A column is one field that each chain has: at a fixed distance from its start, or from a pointer
// to it. One of them may be the number of its picture.

#ifndef TRW_SCAN_MESH_BINDING_COLUMNS_H
#define TRW_SCAN_MESH_BINDING_COLUMNS_H

#include "scan/mesh/binding/banks.h"

// It speaks for a chain from one of its batches on.
typedef struct trw_chain_row {
    trw_mapped_chain *chain;
    size_t batch;
    uint64_t anchor; // what its fields count from
} trw_chain_row;

enum { TRW_ROW_REACH = 256 }; // on each side of the anchor

typedef enum trw_row_kind {
    TRW_AT_CHAINS,
    TRW_AT_BATCHES,
    TRW_AT_POINTERS, // to the chains
    TRW_AT_MARKERS,  // a word that comes once before each chain, such as the tag of a chunk
} trw_row_kind;

typedef struct trw_rows {
    TRW_LIST(trw_chain_row) list; // of the chains that have UVs, in their order
    trw_row_kind kind;
    size_t reach;   // of their fields
    uint8_t *bytes; // 2 * TRW_ROW_REACH for each
} trw_rows;

typedef TRW_LIST(trw_rows) trw_row_sets;

// A stretch of the file that holds no chain and no picture.
typedef struct trw_stretch {
    uint64_t offset;
    trw_bytes bytes;
} trw_stretch;

typedef TRW_LIST(trw_stretch) trw_stretches;

// Those between the chains, and a little way around them but within `start` and `end`.
trw_stretches trw_load_stretches(trw_task *task, const trw_source *source, trw_chain_span chains,
                                 uint64_t start, uint64_t end);
// Each way in which the chains seem to have rows.
trw_row_sets trw_find_rows(trw_task *task, const trw_source *source, trw_chain_span chains,
                           const trw_stretches *stretches);

// `place` counts from the row's anchor, and `size` is 1, 2 or 4.
uint32_t trw_field_of(const trw_rows *rows, size_t row, int place, unsigned size);

#endif
