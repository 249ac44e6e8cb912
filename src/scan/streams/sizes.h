// A game keeps a stream's packed size, its unpacked size or both in the words just before it.

#ifndef TRW_SCAN_STREAMS_SIZES_H
#define TRW_SCAN_STREAMS_SIZES_H

#include "base/basics.h"
#include "base/endian.h"

enum {
    TRW_SIZE_WORDS = 4,
    TRW_SIZES_BEFORE = 4 * TRW_SIZE_WORDS, // in bytes
    TRW_LEAST_STATED = 256,
    TRW_MOST_STATED = (1 << 24) - 1,
    TRW_HIGHEST_RATIO = 128,
};

// The word that lies `index` words further back than the one just before the stream.
static inline uint32_t trw_word_before(const uint8_t *stream, size_t index)
{
    return trw_le32(stream - 4 * (index + 1));
}

static inline bool trw_may_be_a_size(uint32_t word)
{
    return word - TRW_LEAST_STATED <= TRW_MOST_STATED - TRW_LEAST_STATED;
}

static inline bool trw_follows_two_sizes(const uint8_t *stream)
{
    uint32_t last = 0;
    for (size_t i = 0; i < TRW_SIZE_WORDS; i++) {
        uint32_t own = trw_word_before(stream, i);
        if (!trw_may_be_a_size(own))
            continue;
        if (own != last && TRW_MAX(own, last) <= TRW_HIGHEST_RATIO * TRW_MIN(own, last))
            return true;
        last = own;
    }
    return false;
}

#endif
