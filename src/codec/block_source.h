// Bytes that are stored in blocks, each of which unpacks by itself, as a source. The blocks of one
// read are unpacked on all idle threads, and the latest are kept.

#ifndef TRW_CODEC_BLOCK_SOURCE_H
#define TRW_CODEC_BLOCK_SOURCE_H

#include "base/source.h"

typedef struct trw_blocks {
    uint64_t size; // of all that is unpacked
    size_t block_size;
    size_t kept_size; // how much to keep; 0 suits blocks that unpack quickly

    // Puts `count` blocks end to end. `out` has room for a last one that is whole. It is called on
    // several threads at once, each time with a task of its own.
    bool (*unpack)(trw_task *task, const void *context, uint64_t first, size_t count, uint8_t *out);
    const void *context;

    // The file ends early. The source is then one byte longer than `size`, and that byte cannot be
    // read, so that no copy of it passes for whole.
    bool is_cut_short;
} trw_blocks;

// A damaged block fails only the reads that need it. NULL on failure.
TRW_MUST_USE const trw_source *trw_block_source(trw_task *task, trw_blocks blocks);

#endif
