#include "format/disc/read_ahead.h"

#include <string.h>

enum {
    BLOCK_SIZE = 64 << 10,
    NEAR = 16 << 10,         // to the read before
    LOOK_BACK = 8 << 10,     // a folder's directory may lie just after those of its neighbours
    NEAR_READS_AT_FIRST = 8, // before a block is worth reading
};

typedef struct read_ahead {
    trw_source source;
    const trw_source *whole;
    uint64_t last_offset;
    unsigned near_count;
    uint64_t block_offset;
    size_t block_size;
    uint8_t block[BLOCK_SIZE];
} read_ahead;

static bool holds(const read_ahead *self, uint64_t offset, size_t size)
{
    return offset >= self->block_offset &&
           trw_fits(offset - self->block_offset, size, self->block_size);
}

// Damage among the bytes that nobody asked for is no failure.
static void load_block(trw_task *task, read_ahead *self, uint64_t offset)
{
    trw_task attempt = trw_task_begin(task);
    self->block_offset = offset - TRW_MIN(offset, LOOK_BACK);
    size_t size = (size_t)TRW_MIN(self->whole->size - self->block_offset, BLOCK_SIZE);
    bool is_sound = trw_source_read(&attempt, self->whole, self->block_offset, self->block, size) &&
                    attempt.note_count == 0;
    self->block_size = is_sound ? size : 0;
    self->near_count = is_sound ? self->near_count : 0;
    trw_task_end(&attempt);
}

static bool read_range(trw_task *task, const trw_source *source, uint64_t offset, uint8_t *out,
                       size_t size)
{
    read_ahead *self = (read_ahead *)source;
    uint64_t distance = TRW_MAX(offset, self->last_offset) - TRW_MIN(offset, self->last_offset);
    bool is_held = holds(self, offset, size);
    self->near_count = is_held || distance <= NEAR ? self->near_count + 1 : 0;
    self->last_offset = offset;
    if (!is_held && self->near_count >= NEAR_READS_AT_FIRST)
        load_block(task, self, offset);
    if (!holds(self, offset, size))
        return trw_source_read(task, self->whole, offset, out, size);
    memcpy(out, self->block + (offset - self->block_offset), size);
    return true;
}

static const trw_source *locate(const trw_source *source, uint64_t *offset)
{
    (void)offset;
    return ((const read_ahead *)source)->whole;
}

const trw_source *trw_read_ahead(trw_task *task, const trw_source *whole)
{
    read_ahead *self = trw_allocate_raw(task, sizeof *self);
    if (!self)
        return NULL;
    memset(self, 0, offsetof(read_ahead, block));
    self->source = (trw_source){whole->size, whole->memory, read_range, locate};
    self->whole = whole;
    return &self->source;
}
