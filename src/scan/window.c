#include "scan/window.h"

#include <string.h>

enum { BLOCK_SIZE = 32 << 10, LOOK_BACK = 8 << 10 };

static bool holds(const trw_window_block *block, uint64_t offset, size_t size)
{
    return block->data && offset >= block->offset &&
           trw_fits(offset - block->offset, size, block->size);
}

static void fill(trw_window *window, trw_window_block *block, uint64_t offset)
{
    if (!block->data)
        block->data = trw_allocate_raw(window->task, TRW_MIN(window->source.size, BLOCK_SIZE));
    block->offset = offset - TRW_MIN(offset, LOOK_BACK);
    block->size = (size_t)TRW_MIN(window->source.size - block->offset, BLOCK_SIZE);
    if (!block->data ||
        !trw_source_read(window->task, window->whole, block->offset, block->data, block->size))
        block->size = 0;
}

const uint8_t *trw_peek_uncached(trw_window *window, uint64_t offset, size_t size)
{
    if (!trw_fits(offset, size, window->source.size))
        return NULL;
    size_t index = 0;
    while (index + 1 < TRW_WINDOW_BLOCKS && !holds(&window->blocks[index], offset, size))
        index++;
    trw_window_block block = window->blocks[index];
    if (!holds(&block, offset, size))
        fill(window, &block, offset);
    memmove(window->blocks + 1, window->blocks, index * sizeof block);
    window->blocks[0] = block;
    return holds(&block, offset, size) ? block.data + (offset - block.offset) : NULL;
}

void trw_peek_padded(trw_window *window, int64_t offset, uint8_t *out, size_t size)
{
    int64_t start = TRW_MAX(offset, 0);
    int64_t end = TRW_MIN(offset + (int64_t)size, (int64_t)window->source.size);
    memset(out, 0, size);
    const uint8_t *at = start < end ? trw_peek(window, (uint64_t)start, (size_t)(end - start)) : 0;
    if (at)
        memcpy(out + (start - offset), at, (size_t)(end - start));
}

static bool read_through(trw_task *task, const trw_source *source, uint64_t offset, uint8_t *out,
                         size_t size)
{
    trw_window *window = (trw_window *)source;
    const uint8_t *bytes = size <= TRW_MAX_PEEK ? trw_peek(window, offset, size) : NULL;
    if (!bytes)
        return trw_source_read(task, window->whole, offset, out, size);
    memcpy(out, bytes, size);
    return true;
}

trw_window trw_window_on(trw_task *task, const trw_source *whole, uint64_t end)
{
    return (trw_window){
        .source = {.size = end, .read = read_through}, .task = task, .whole = whole};
}
