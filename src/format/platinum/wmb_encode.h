// Vertices and triangles on their way back into a WMB4 model.

#ifndef TRW_FORMAT_PLATINUM_WMB_ENCODE_H
#define TRW_FORMAT_PLATINUM_WMB_ENCODE_H

#include "format/platinum/wmb_geometry.h"

enum {
    TRW_WMB_WEIGHTED_BONES = 256, // a bone set has a byte for each
    TRW_WMB_BATCH_VERTICES = 65535,
    TRW_WMB_SET_BONES = 48, // the most in any set of the game's
};

typedef struct trw_vertex {
    const trw_primitive *primitive;
    size_t index;
} trw_vertex;

// Stores each attribute but the weights, where it differs from `old`, which the streams hold
// already. If `old.primitive` is NULL they hold nothing.
void trw_wmb_encode_vertex(const trw_wmb_vertex_format *format, trw_vertex vertex, trw_vertex old,
                           uint8_t *const streams[TRW_WMB_STREAMS]);

typedef struct trw_wmb_weights {
    uint16_t bones[TRW_INFLUENCES];
    uint8_t shares[TRW_INFLUENCES]; // 255 in all, or 0 if the vertex follows no bone
} trw_wmb_weights;

trw_wmb_weights trw_wmb_round_weights(const trw_wmb *wmb, const trw_influences *influences);

// Fills the 8 bytes of joints and weights. False if the set lacks a bone.
bool trw_wmb_encode_weights(const trw_wmb_weights *weights, trw_bytes set, uint8_t *out);

// Triangles that one draw can hold.
typedef struct trw_wmb_piece {
    TRW_LIST(uint32_t) vertices; // numbers in the primitive
    TRW_LIST(uint16_t) indices;  // places in `vertices`, clockwise
    uint8_t bones[TRW_WMB_SET_BONES];
    size_t bone_count;
} trw_wmb_piece;

typedef TRW_LIST(trw_wmb_piece) trw_wmb_pieces;

// `weights` has those of each vertex, or is NULL. Their bones are below TRW_WMB_WEIGHTED_BONES.
trw_wmb_pieces trw_wmb_split(trw_task *task, const trw_primitive *primitive,
                             const trw_wmb_weights *weights);

#endif
