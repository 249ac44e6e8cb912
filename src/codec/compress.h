// General-purpose compression of bytes that are all in memory.

#ifndef TRW_CODEC_COMPRESS_H
#define TRW_CODEC_COMPRESS_H

#include "base/task.h"

typedef enum trw_compression {
    TRW_DEFLATE, // with no header
    TRW_ZLIB,
    TRW_GZIP,
    // These are only read.
    TRW_ZSTD,
    TRW_LZ4,  // one block, with no frame
    TRW_LZMA, // with no header or end mark; lc 3, lp 0, pb 2
} trw_compression;

// Unpacks into `out` until the stream ends, and gives how many bytes came. LZ4 and LZMA also end
// where `room` does; for the others that is damage. What follows the stream is ignored.
// Damage gives 0 and is no failure, so that the caller can say where it lies.
size_t trw_decompress_up_to(trw_task *task, trw_compression method, trw_bytes in, uint8_t *out,
                            size_t room);

// How many bytes of `in` a TRW_DEFLATE or TRW_ZSTD stream of `size` bytes takes up, or 0.
size_t trw_compressed_size(trw_task *task, trw_compression method, trw_bytes in, size_t size);

// The same as trw_decompress_up_to, for exactly `size` bytes. Anything else fails the task.
TRW_MUST_USE bool trw_decompress(trw_task *task, trw_compression method, trw_bytes in, uint8_t *out,
                                 size_t size);

// In the task's memory; its data is NULL on failure. Levels run from 1 to 12.
trw_bytes trw_compress(trw_task *task, trw_compression method, int level, trw_bytes in);

#endif
