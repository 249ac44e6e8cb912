// The LZSS family. A word of flags governs as many items as it has bits. Each is a literal, or a
// match of 16 bits. There is no end mark.

#ifndef TRW_CODEC_LZ_LZSS_H
#define TRW_CODEC_LZ_LZSS_H

#include "base/endian.h"
#include "codec/lz/lz.h"

// What a ring holds before any output enters it.
typedef enum trw_lzss_preset {
    TRW_PRESET_ZEROS,
    TRW_PRESET_SPACES,
    // For each n: n 00 n 00 n 00 n 00. Then for each n: n FF n FF n FF n. Then zeros.
    TRW_PRESET_PATTERNS,
} trw_lzss_preset;

typedef struct trw_lzss_layout {
    bool is_big_endian; // both matches and flags

    uint8_t flag_size; // in bytes
    bool starts_at_top_flag;
    bool literal_flag;

    // The rest of a match's bits, closed up, are its source.
    uint8_t length_shift;
    uint8_t length_bits;
    uint8_t shortest;
    bool has_runs; // the highest length marks one

    // If it is a ring, the source is a place in it, and the output enters it at `origin`.
    // Otherwise the distance is the source plus `origin`.
    bool is_ring;
    uint16_t origin;
    uint16_t preset_size; // how far before the output's start a match may read
    trw_lzss_preset preset;
} trw_lzss_layout;

typedef struct trw_lzss {
    trw_lz_codec codec;
    trw_lzss_layout layout;
} trw_lzss;

trw_lzss trw_lzss_codec(trw_lzss_layout layout);
const char *trw_lzss_in_words(trw_task *task, const trw_lzss_layout *layout);

// A word of flags, the first item's in bit 0, with 1 for a literal.
uint32_t trw_lzss_flags(const trw_lzss_layout *layout, const uint8_t *at);

static inline unsigned trw_lzss_source(unsigned match, unsigned length_shift, unsigned length_bits)
{
    return (match & ((1U << length_shift) - 1)) | match >> (length_shift + length_bits)
                                                               << length_shift;
}

#endif
