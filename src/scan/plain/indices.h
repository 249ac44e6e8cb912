// Finds lists of vertex indices by their topology alone. A list may come in several pieces, as one
// piece too many does no harm, while one that joins two meshes spoils both.

#ifndef TRW_SCAN_PLAIN_INDICES_H
#define TRW_SCAN_PLAIN_INDICES_H

#include "base/reader.h"

enum { TRW_MAX_PLAIN_VERTICES = 1 << 16 };

typedef enum trw_index_kind {
    TRW_INDEX_LIST,
    TRW_INDEX_PADDED_LIST, // each triangle has a fourth number, such as its material
    TRW_INDEX_STRIPS,      // joined by repeats, ended by all ones, or with bit 15 as the ADC bit
} trw_index_kind;

typedef struct trw_index_piece {
    uint64_t offset; // in the file
    uint32_t count;  // of numbers
    uint8_t width;   // of each: 2 or 4 bytes
    uint8_t padding; // which of a padded triangle's four numbers is no index
    bool is_big_endian;
    trw_index_kind kind;
} trw_index_piece;

typedef TRW_LIST(trw_index_piece) trw_index_pieces;

typedef struct trw_face {
    uint16_t corners[3];
} trw_face;

typedef TRW_LIST(trw_face) trw_faces;

static inline uint64_t trw_piece_end(const trw_index_piece *piece)
{
    return piece->offset + (uint64_t)piece->count * piece->width;
}

// Appends the pieces in `bytes`, which lie at `offset`, start with a whole 32-bit word, and hold no
// index from `limit` on.
void trw_find_index_pieces(trw_task *task, trw_bytes bytes, uint64_t offset, bool is_big_endian,
                           uint32_t limit, trw_index_pieces *pieces);

// Appends the triangles that have three different corners. `data` is the piece's own bytes.
void trw_append_faces(trw_task *task, const trw_index_piece *piece, const uint8_t *data,
                      trw_faces *faces);

#endif
