// A game keeps a stream's packed size, its unpacked size or both in the words just before it.

#ifndef TRW_SCAN_STREAMS_SIZES_H
#define TRW_SCAN_STREAMS_SIZES_H

#include "base/basics.h"
#include "base/endian.h"

enum {
    TRW_SIZE_WORDS = 4,
    TRW_SIZES_BEFORE = 4 * TRW_SIZE_WORDS, // in bytes
    TRW_STREAM_SECTOR = 2048,              // streams often start one, after their sizes
    TRW_LEAST_STATED = 256,
    TRW_MOST_STATED = (1 << 24) - 1,
    TRW_HIGHEST_RATIO = 10, // of two sizes; LZSS cannot reach it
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

// Of the words before the stream that may be sizes; 0 if none.
static inline uint32_t trw_least_size_before(const uint8_t *stream)
{
    uint32_t least = 0;
    for (size_t i = 0; i < TRW_SIZE_WORDS; i++) {
        uint32_t word = trw_word_before(stream, i);
        least = trw_may_be_a_size(word) && (!least || word < least) ? word : least;
    }
    return least;
}

// Whether this word before the stream and the next one back could be its two sizes. Two that
// are nearly equal are offsets in a table.
static inline bool trw_are_two_sizes(const uint8_t *stream, size_t index)
{
    uint32_t less = TRW_MIN(trw_word_before(stream, index), trw_word_before(stream, index + 1));
    uint32_t more = TRW_MAX(trw_word_before(stream, index), trw_word_before(stream, index + 1));
    return trw_may_be_a_size(less) && trw_may_be_a_size(more) && less + less / 32 < more &&
           more <= TRW_HIGHEST_RATIO * less;
}

// Whether only sizes would lie between the start of a sector and a stream at this offset.
static inline bool trw_may_open_sector(uint64_t offset)
{
    return (offset - 1) % TRW_STREAM_SECTOR < TRW_SIZES_BEFORE;
}

static inline bool trw_follows_two_sizes(const uint8_t *stream)
{
    return trw_are_two_sizes(stream, 0) || trw_are_two_sizes(stream, 1) ||
           trw_are_two_sizes(stream, 2);
}

#endif
