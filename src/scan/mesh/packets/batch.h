// A batch: the arrays that are uploaded for one run of the game's program.

#ifndef TRW_SCAN_MESH_PACKETS_BATCH_H
#define TRW_SCAN_MESH_PACKETS_BATCH_H

#include "base/task.h"
#include "codec/vif.h"

enum {
    TRW_MAX_ARRAYS = 16,
    TRW_LAYOUT_KEY_SIZE = 4 * TRW_MAX_ARRAYS,
};

// The part of an array that one UNPACK brought.
typedef struct trw_vif_piece {
    uint64_t offset; // of its data in the file
    uint16_t first_row;
    bool is_accumulated; // each stored number is a step from the one before
} trw_vif_piece;

typedef struct trw_vif_array {
    uint8_t code; // the UNPACK's command byte
    uint8_t lane_count;
    uint8_t bits;
    bool is_unsigned;
    bool has_row_added;
    uint16_t address;
    uint16_t stride; // between its rows in VU memory
    uint16_t row_count;
    uint16_t piece_count;
    trw_vif_piece *pieces;
    uint32_t *values; // lane_count for each row, as the VIF unpacks them
} trw_vif_array;

typedef struct trw_batch {
    trw_vif_array *arrays;
    uint8_t array_count;
    uint16_t row_count; // of the longest
    uint16_t itop;
    uint64_t offset; // of its first command
    uint32_t number; // in its chain
    uint64_t chain;  // that chain's offset
    int evidence;    // and its evidence
} trw_batch;

typedef TRW_LIST(trw_batch) trw_batches;

// Whether another array is as long as this one, and has rows of its own in VU memory.
bool trw_has_parallel_array(const trw_batch *batch, unsigned index);

// Batches whose arrays have the same types share a layout, whose key lists them: "6C 68 65 6Eu".
void trw_layout_key(const trw_batch *batch, char key[TRW_LAYOUT_KEY_SIZE]);

#endif
