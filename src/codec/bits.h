// Bits in memory, from the top of each byte down. Past the end they are zeros, so a decoder asks
// only once whether it has overrun.

#ifndef TRW_CODEC_BITS_H
#define TRW_CODEC_BITS_H

#include "base/basics.h"
#include "base/endian.h"

enum { TRW_PEEKED_BITS = 57 };

typedef struct trw_bits {
    trw_bytes bytes;
    uint64_t position;
} trw_bits;

// At least TRW_PEEKED_BITS of what comes next, at the top of the result.
static inline uint64_t trw_peek_bits(const trw_bits *bits)
{
    uint64_t at = bits->position / 8;
    uint64_t word = 0;
    if (at + 8 <= bits->bytes.size) {
        word = trw_be64(bits->bytes.data + at);
    } else {
        for (unsigned shift = 56; at < bits->bytes.size; shift -= 8)
            word |= (uint64_t)bits->bytes.data[at++] << shift;
    }
    return word << bits->position % 8;
}

// From 0 to 32 bits.
static inline uint32_t trw_take_bits(trw_bits *bits, unsigned count)
{
    uint64_t word = trw_peek_bits(bits);
    bits->position += count;
    return (uint32_t)(word >> 32 >> (32 - count));
}

static inline bool trw_bits_overran(const trw_bits *bits)
{
    return bits->position > (uint64_t)bits->bytes.size * 8;
}

#endif
