// A source that keeps the last few blocks of another in memory, for one thread that makes many
// small reads of nearby bytes.

#ifndef TRW_SCAN_WINDOW_H
#define TRW_SCAN_WINDOW_H

#include "base/source.h"

enum { TRW_MAX_PEEK = 8 << 10, TRW_WINDOW_BLOCKS = 3 };

typedef struct trw_window_block {
    uint8_t *data;
    uint64_t offset;
    size_t size;
} trw_window_block;

typedef struct trw_window {
    trw_source source; // the same bytes at the same offsets, up to `end`
    trw_task *task;    // holds the blocks, and gets the failure of a read
    const trw_source *whole;
    trw_window_block blocks[TRW_WINDOW_BLOCKS]; // the most recent first
} trw_window;

trw_window trw_window_on(trw_task *task, const trw_source *whole, uint64_t end);

const uint8_t *trw_peek_uncached(trw_window *window, uint64_t offset, size_t size);

// At most TRW_MAX_PEEK bytes, valid until the next call. NULL if they are not all there.
static inline const uint8_t *trw_peek(trw_window *window, uint64_t offset, size_t size)
{
    const trw_window_block *block = window->blocks;
    return offset >= block->offset && trw_fits(offset - block->offset, size, block->size) &&
                   block->data
               ? block->data + (offset - block->offset)
               : trw_peek_uncached(window, offset, size);
}

// Bytes outside the window's source are zeros.
void trw_peek_padded(trw_window *window, int64_t offset, uint8_t *out, size_t size);

#endif
