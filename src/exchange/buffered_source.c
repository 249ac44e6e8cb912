#include "exchange/buffered_source.h"

#include <string.h>

enum { BLOCK_SIZE = 8192, BLOCK_COUNT = 16 };

typedef struct block {
    uint64_t offset;
    uint64_t last_use; // 0 if it holds nothing
    uint8_t bytes[BLOCK_SIZE];
} block;

typedef struct buffers {
    uint64_t use_count;
    block blocks[BLOCK_COUNT];
} buffers;

typedef struct buffered {
    trw_source source;
    const trw_source *file;
    buffers *kept;
} buffered;

static const block *block_at(trw_task *task, const buffered *self, uint64_t offset)
{
    block *oldest = self->kept->blocks;
    for (block *each = oldest; each < self->kept->blocks + BLOCK_COUNT; each++) {
        if (each->last_use && each->offset == offset) {
            each->last_use = ++self->kept->use_count;
            return each;
        }
        oldest = each->last_use < oldest->last_use ? each : oldest;
    }
    size_t size = (size_t)TRW_MIN(self->file->size - offset, BLOCK_SIZE);
    bool is_read = trw_source_read(task, self->file, offset, oldest->bytes, size);
    oldest->offset = offset;
    oldest->last_use = is_read ? ++self->kept->use_count : 0;
    return is_read ? oldest : NULL;
}

static bool read_buffered(trw_task *task, const trw_source *source, uint64_t offset, uint8_t *out,
                          size_t size)
{
    const buffered *self = (const buffered *)source;
    size_t within = offset % BLOCK_SIZE;
    if (size > BLOCK_SIZE - within || size == 0)
        return trw_source_read(task, self->file, offset, out, size);
    const block *home = block_at(task, self, offset - within);
    if (home)
        memcpy(out, home->bytes + within, size);
    return home != NULL;
}

const trw_source *trw_buffered_source(trw_task *task, const trw_source *file)
{
    if (!file || file->memory)
        return file;
    buffered made = {{.size = file->size, .read = read_buffered}, file, trw_new(task, buffers, 1)};
    const buffered *kept = trw_copy(task, &made, sizeof made);
    return kept ? &kept->source : NULL;
}
