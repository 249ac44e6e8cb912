// The Huffman codes of CHD, which pack its map and some of its hunks.

#ifndef TRW_FORMAT_DISC_CHD_HUFFMAN_H
#define TRW_FORMAT_DISC_CHD_HUFFMAN_H

#include "base/task.h"
#include "codec/bits.h"

typedef struct trw_chd_code {
    unsigned longest;
    const uint16_t *table; // for each run of `longest` bits: a symbol, and above it its length
} trw_chd_code;

static inline uint8_t trw_chd_take_symbol(trw_bits *bits, const trw_chd_code *code)
{
    uint16_t entry = code->table[trw_peek_bits(bits) >> (64 - code->longest)];
    bits->position += entry >> 8;
    return (uint8_t)entry;
}

// Damage gives false, and is no failure.
bool trw_chd_take_map_code(trw_task *task, trw_bits *bits, trw_chd_code *code);
bool trw_chd_huffman_decode(trw_task *task, trw_bytes in, uint8_t *out, size_t size);

#endif
