#include "codec/inflate.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/threads.h"

enum {
    BLOCK_SIZE = 4 << 20, // a mark takes 40 KiB, so marks come to 1% of what has been read
    KEPT_BLOCKS = 10,     // a little more than the scanner goes back over
    INPUT_SIZE = 64 << 10,
    RAW_DEFLATE = -MAX_WBITS,
};

// The state at the start of a block. zlib's state points back to its stream, so marks never move.
typedef struct mark {
    z_stream stream;
    uint64_t position; // in the packed bytes
    uint32_t crc;
} mark;

typedef struct block {
    uint8_t *bytes;
    uint64_t number; // plus 1; 0 if it holds none
} block;

typedef struct inflater {
    trw_source source;
    const trw_source *packed;
    uint32_t crc;

    trw_lock lock; // guards what follows
    mark *marks;
    size_t mark_count;
    block blocks[KEPT_BLOCKS]; // the most recent first
    uint8_t input[INPUT_SIZE];
} inflater;

static bool out_of_memory(trw_task *task)
{
    return trw_fail(task, TROWEL_NO_MEMORY, "out of memory");
}

static bool run(trw_task *task, inflater *self, mark *at, uint8_t *out, size_t size)
{
    z_stream *stream = &at->stream;
    stream->next_out = out;
    stream->avail_out = (uInt)size;
    int result = Z_OK;
    while (stream->avail_out > 0 && result == Z_OK) {
        size_t count = (size_t)TRW_MIN(self->packed->size - at->position, INPUT_SIZE);
        if (!trw_source_read(task, self->packed, at->position, self->input, count))
            return false;
        stream->next_in = self->input;
        stream->avail_in = (uInt)count;
        result = inflate(stream, Z_NO_FLUSH);
        at->position += count - stream->avail_in;
    }
    if (result == Z_MEM_ERROR)
        return out_of_memory(task);
    return stream->avail_out == 0 ||
           trw_fail(task, TROWEL_BROKEN, "it cannot be unpacked; the file is damaged");
}

// The block's mark must be there. The next one is, afterwards.
static bool unpack_block(trw_task *task, inflater *self, size_t number, uint8_t *out)
{
    uint64_t left = self->source.size - (uint64_t)number * BLOCK_SIZE;
    size_t size = (size_t)TRW_MIN(left, BLOCK_SIZE);
    bool is_new = number + 1 == self->mark_count;
    mark spare;
    mark *at = is_new ? &self->marks[number + 1] : &spare;
    *at = self->marks[number];
    if (inflateCopy(&at->stream, &self->marks[number].stream) != Z_OK)
        return out_of_memory(task);
    if (run(task, self, at, out, size) && is_new) {
        at->crc = libdeflate_crc32(at->crc, out, size);
        if (size == left && at->crc != self->crc)
            trw_set_failure(task, TROWEL_BROKEN, "its checksum is wrong; the file is damaged");
    }
    if (is_new && trw_ok(task))
        self->mark_count++;
    else
        inflateEnd(&at->stream);
    return trw_ok(task);
}

static const uint8_t *block_at(trw_task *task, inflater *self, size_t number)
{
    size_t at = 0;
    while (at < KEPT_BLOCKS - 1 && self->blocks[at].number != number + 1)
        at++;
    block found = self->blocks[at];
    if (found.number != number + 1) {
        found.bytes = found.bytes ? found.bytes : malloc(BLOCK_SIZE);
        if (!found.bytes)
            out_of_memory(task);
        for (size_t i = TRW_MIN(number, self->mark_count - 1); i <= number && trw_ok(task); i++)
            unpack_block(task, self, i, found.bytes);
        found.number = trw_ok(task) ? number + 1 : 0;
    }
    memmove(self->blocks + 1, self->blocks, at * sizeof found);
    self->blocks[0] = found;
    return found.number ? found.bytes : NULL;
}

static bool read_range(trw_task *task, const trw_source *source, uint64_t offset, uint8_t *out,
                       size_t size)
{
    inflater *self = (inflater *)source;
    trw_lock_acquire(&self->lock);
    while (size > 0) {
        const uint8_t *bytes = block_at(task, self, (size_t)(offset / BLOCK_SIZE));
        if (!bytes)
            break;
        size_t skipped = (size_t)(offset % BLOCK_SIZE);
        size_t part = TRW_MIN(size, BLOCK_SIZE - skipped);
        memcpy(out, bytes + skipped, part);
        offset += part;
        out += part;
        size -= part;
    }
    trw_lock_release(&self->lock);
    return trw_ok(task);
}

static void release(void *source)
{
    inflater *self = source;
    for (size_t i = 0; i < self->mark_count; i++)
        inflateEnd(&self->marks[i].stream);
    for (size_t i = 0; i < KEPT_BLOCKS; i++)
        free(self->blocks[i].bytes);
}

const trw_source *trw_inflating_source(trw_task *task, const trw_source *packed, uint64_t size,
                                       uint32_t crc)
{
    inflater *self = trw_new(task, inflater, 1);
    mark *marks = trw_new(task, mark, size / BLOCK_SIZE + 2);
    if (!self || !marks)
        return NULL;
    if (inflateInit2(&marks->stream, RAW_DEFLATE) != Z_OK) {
        out_of_memory(task);
        return NULL;
    }
    self->source = (trw_source){size, .read = read_range};
    self->packed = packed;
    self->crc = crc;
    self->lock = TRW_LOCK_INIT;
    self->marks = marks;
    self->mark_count = 1;
    return trw_defer(task, release, self) ? &self->source : NULL;
}
