// Lemmings DS builds its terrain from texture objects, here called pieces: rectangles that are
// filled from a texture which repeats without end.

#ifndef TRW_FORMAT_LEMMINGS_SAMPLER_H
#define TRW_FORMAT_LEMMINGS_SAMPLER_H

#include "asset/picture.h"

enum { TRW_ONE_TEXEL = 256 }; // origins and scales are signed 24.8 fixed point

// At least 1x1. Rows have no padding, so one of nibbles may start in the middle of a byte.
typedef struct trw_texels {
    const uint8_t *data;
    uint32_t width;
    uint32_t height;
    bool has_nibbles; // 16 colours, the first in the low nibble; otherwise a byte each
} trw_texels;

enum {
    TRW_PIECE_ERASES = 1,
    TRW_PIECE_IS_MASKED = 2, // it touches only what is drawn already,
    TRW_PIECE_IS_BEHIND = 4, // or with this flag too, only what is empty
    TRW_PIECE_SWAPS_AXES = 8,
};

typedef struct trw_terrain_piece {
    uint32_t flags;
    int64_t left, top, right, bottom; // both corners are inside
    int32_t origin_x, origin_y;
    int32_t scale_x, scale_y;
    trw_texels texture;
    const uint8_t *map; // an index for each value that a texel can have; 0 draws nothing
} trw_terrain_piece;

// Draws on the picture's indices, in a time that depends only on the part that lies within it.
void trw_draw_piece(trw_picture *canvas, const trw_terrain_piece *piece);

#endif
