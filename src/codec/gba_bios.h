// The compressions that the BIOS of the Game Boy Advance and the DS undoes. A stream starts with a
// word that has its method in the low byte, and the unpacked size above that.

#ifndef TRW_CODEC_GBA_BIOS_H
#define TRW_CODEC_GBA_BIOS_H

#include "base/buffer.h"

typedef enum trw_bios_method {
    TRW_BIOS_STORED = 0x00, // grit's "fake"
    TRW_BIOS_LZ77 = 0x10,
    TRW_BIOS_HUFFMAN_4 = 0x24,
    TRW_BIOS_HUFFMAN_8 = 0x28,
    TRW_BIOS_RLE = 0x30,
} trw_bios_method;

enum { TRW_BIOS_LARGEST = 0xFFFFFF, TRW_BIOS_MIN_RUN = 3 };

// Gives at most `most` bytes. If the stream stops early there are fewer than *stated.
TRW_MUST_USE bool trw_bios_unpack(trw_task *task, trw_bytes stream, uint64_t most,
                                  trw_bytes *unpacked, size_t *stated);

// Whole words, which the BIOS can unpack straight into video memory.
TRW_MUST_USE bool trw_bios_pack(trw_task *task, trw_bios_method method, trw_bytes plain,
                                trw_bytes *stream);

#endif
