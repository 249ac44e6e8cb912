// RefPack, or QFS. The codec starts after the header.

#ifndef TRW_CODEC_LZ_REFPACK_H
#define TRW_CODEC_LZ_REFPACK_H

#include "codec/lz/lz.h"

extern const trw_lz_codec trw_refpack;

enum {
    TRW_REFPACK_MAGIC = 0xFB10,
    TRW_REFPACK_MAGIC_MASK = 0xFF3E,
    TRW_REFPACK_LONGEST_HEADER = 10,
};

// Gives the size of the header at `at`.
size_t trw_refpack_header(const uint8_t *at, size_t *unpacked_size);

#endif
