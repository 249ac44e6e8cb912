#include "base/source.h"

#include <inttypes.h>
#include <string.h>

static bool holds(trw_task *task, const trw_source *source, uint64_t offset, uint64_t size)
{
    if (trw_fits(offset, size, source->size))
        return trw_ok(task);
    return trw_fail(task, TROWEL_BROKEN,
                    "%" PRIu64 " bytes at 0x%" PRIx64 " run past the end at 0x%" PRIx64
                    "; the file may be cut short",
                    size, offset, source->size);
}

bool trw_source_read(trw_task *task, const trw_source *source, uint64_t offset, void *out,
                     size_t size)
{
    if (!holds(task, source, offset, size))
        return false;
    if (size == 0)
        return true;
    if (!source->memory)
        return source->read(task, source, offset, out, size);
    memcpy(out, source->memory + offset, size);
    return true;
}

const uint8_t *trw_source_load(trw_task *task, const trw_source *source, uint64_t offset,
                               uint64_t size)
{
    if (!holds(task, source, offset, size))
        return NULL;
    if (source->memory)
        return source->memory + offset;
    uint8_t *data = trw_allocate_raw(task, size);
    return data && trw_source_read(task, source, offset, data, (size_t)size) ? data : NULL;
}

bool trw_same_bytes(trw_task *task, const trw_source *a, const trw_source *b)
{
    enum { PIECE_SIZE = 256 << 10 };
    if (a->size != b->size)
        return false;
    trw_task scratch = trw_task_begin(task);
    size_t most = (size_t)TRW_MIN(a->size, PIECE_SIZE);
    uint8_t *pieces = trw_allocate_raw(&scratch, 2 * most);
    bool are_same = pieces != NULL;
    for (uint64_t offset = 0; are_same && offset < a->size; offset += most) {
        size_t size = (size_t)TRW_MIN(a->size - offset, most);
        are_same = trw_source_read(&scratch, a, offset, pieces, size) &&
                   trw_source_read(&scratch, b, offset, pieces + most, size) &&
                   memcmp(pieces, pieces + most, size) == 0;
    }
    return trw_task_join(task, &scratch) && are_same;
}

const trw_source *trw_memory_source(trw_task *task, trw_bytes bytes)
{
    trw_source source = {.size = bytes.size, .memory = bytes.size ? bytes.data : (const void *)""};
    return trw_copy(task, &source, sizeof source);
}

typedef struct slice {
    trw_source source;
    const trw_source *whole;
    uint64_t offset;
} slice;

static bool read_slice(trw_task *task, const trw_source *source, uint64_t offset, uint8_t *out,
                       size_t size)
{
    const slice *self = (const slice *)source;
    return trw_source_read(task, self->whole, self->offset + offset, out, size);
}

static const trw_source *locate_in_whole(const trw_source *source, uint64_t *offset)
{
    const slice *self = (const slice *)source;
    *offset += self->offset;
    return self->whole;
}

const trw_source *trw_slice(trw_task *task, const trw_source *whole, uint64_t offset, uint64_t size)
{
    if (size == 0) // empty members have any offset at all
        return trw_memory_source(task, (trw_bytes){0});
    if (!holds(task, whole, offset, size))
        return NULL;
    const uint8_t *memory = whole->memory ? whole->memory + offset : NULL;
    slice part = {{size, memory, read_slice, locate_in_whole}, whole, offset};
    return trw_copy(task, &part, sizeof part);
}

typedef struct joined {
    trw_source source;
    const trw_range *ranges;
    uint64_t *ends;
    size_t count;
} joined;

static size_t range_holding(const joined *self, uint64_t offset)
{
    size_t low = 0;
    for (size_t high = self->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (self->ends[middle] <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool read_joined(trw_task *task, const trw_source *source, uint64_t offset, uint8_t *out,
                        size_t size)
{
    const joined *self = (const joined *)source;
    while (size > 0) {
        size_t index = range_holding(self, offset);
        const trw_range *range = &self->ranges[index];
        uint64_t left = self->ends[index] - offset;
        size_t part = (size_t)TRW_MIN(left, size);
        if (!trw_source_read(task, range->source, range->offset + range->size - left, out, part))
            return false;
        offset += part;
        out += part;
        size -= part;
    }
    return true;
}

const trw_source *trw_join(trw_task *task, const trw_range *ranges, size_t count)
{
    joined all = {
        .source.read = read_joined,
        .ranges = trw_copy(task, ranges, count * sizeof *ranges),
        .ends = trw_new(task, uint64_t, count),
        .count = count,
    };
    if (!all.ranges || !all.ends)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        if (ranges[i].size && !holds(task, ranges[i].source, ranges[i].offset, ranges[i].size))
            return NULL;
        all.source.size += ranges[i].size;
        all.ends[i] = all.source.size;
    }
    return trw_copy(task, &all, sizeof all);
}
