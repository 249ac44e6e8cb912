#include "codec/inflate.h"

#include <libdeflate.h>
#include <stdatomic.h>
#include <zlib.h>

#include "base/endian.h"
#include "codec/block_source.h"

enum {
    SMALLEST_BLOCK = 256 << 10,
    MAX_MARKS = 1024,       // each takes 40 KiB
    KEPT_SIZE = 40 << 20,   // a little more than the scanner goes back over
    TESTED_TAIL = 16 << 20, // a disc ends in padding that nobody asks for
    INPUT_SIZE = 64 << 10,
    RAW_DEFLATE = -MAX_WBITS,
    GZIP = MAX_WBITS + 16,
    GZIP_MAGIC = 0x1F8B,
};

// The state at the start of a block. zlib's state points back to its stream, so marks never move.
typedef struct mark {
    z_stream stream;
    uint64_t position; // in the packed bytes
    uint32_t crc;      // zlib keeps that of gzip
    bool has_ended;
} mark;

typedef struct packed_stream {
    const trw_source *packed;
    bool is_gzip;
} packed_stream;

typedef struct inflater {
    trw_source source;
    packed_stream from;
    uint32_t crc;
    trw_blocks layout;
    const trw_source *blocks;
    mark *marks;
    atomic_size_t mark_count; // only the thread that unpacks a block adds the next one's mark
} inflater;

static bool require_memory(trw_task *task, int result)
{
    return result == Z_OK || trw_fail(task, TROWEL_NO_MEMORY, "out of memory");
}

static bool fail_checksum(trw_task *task)
{
    return trw_fail(task, TROWEL_BROKEN, "its checksum is wrong; the file is damaged");
}

static bool fail_to_unpack(trw_task *task)
{
    return trw_fail(task, TROWEL_BROKEN, "it cannot be unpacked; the file is damaged");
}

// As with gzip itself, anything else after a stream is ignored.
static bool another_follows(trw_task *task, packed_stream from, uint64_t position)
{
    uint8_t magic[2];
    return from.is_gzip && trw_fits(position, sizeof magic, from.packed->size) &&
           trw_source_read(task, from.packed, position, magic, sizeof magic) &&
           trw_be16(magic) == GZIP_MAGIC;
}

// Gives how many bytes came, which is fewer only at the end of the stream or of the file.
static size_t run(trw_task *task, packed_stream from, mark *at, uint8_t *out, size_t size)
{
    trw_task scratch = trw_task_begin(task);
    z_stream *stream = &at->stream;
    uint8_t *input = trw_allocate_raw(&scratch, INPUT_SIZE);
    stream->next_out = out;
    stream->avail_out = (uInt)size;
    stream->avail_in = 0;
    int result = Z_OK;
    while (stream->avail_out > 0 && result == Z_OK && !at->has_ended && trw_ok(&scratch)) {
        if (stream->avail_in == 0) {
            stream->next_in = input;
            stream->avail_in = (uInt)TRW_MIN(from.packed->size - at->position, INPUT_SIZE);
            if (!trw_source_read(&scratch, from.packed, at->position, input, stream->avail_in))
                break;
        }
        at->position += stream->avail_in;
        result = inflate(stream, Z_NO_FLUSH);
        at->position -= stream->avail_in;
        if (result == Z_STREAM_END && another_follows(&scratch, from, at->position))
            result = inflateReset(stream);
        at->has_ended = result == Z_STREAM_END;
    }
    if (result == Z_MEM_ERROR)
        require_memory(&scratch, result);
    else if (result == Z_DATA_ERROR)
        (strstr(stream->msg, " check") ? fail_checksum : fail_to_unpack)(&scratch);
    trw_task_join(task, &scratch);
    return size - stream->avail_out;
}

static void test_end(trw_task *task, const inflater *self, mark *at)
{
    uint8_t more;
    if (!self->from.is_gzip && at->crc != self->crc)
        fail_checksum(task);
    else if (self->from.is_gzip && (run(task, self->from, at, &more, 1) > 0 || !at->has_ended))
        fail_to_unpack(task);
}

// The block's mark must be there. The next one is, afterwards.
static bool unpack_block(trw_task *task, const void *context, uint64_t number, size_t count,
                         uint8_t *out)
{
    (void)count; // blocks of this size come one at a time
    inflater *self = (inflater *)context;
    uint64_t left = self->layout.size - number * self->layout.block_size;
    size_t size = (size_t)TRW_MIN(left, self->layout.block_size);
    bool is_new = number + 1 == self->mark_count;
    mark spare;
    mark *at = is_new ? &self->marks[number + 1] : &spare;
    *at = self->marks[number];
    if (!require_memory(task, inflateCopy(&at->stream, &self->marks[number].stream)))
        return false;
    if (run(task, self->from, at, out, size) < size)
        fail_to_unpack(task);
    if (is_new && !self->from.is_gzip && trw_ok(task))
        at->crc = libdeflate_crc32(at->crc, out, size);
    if (is_new && size == left && !self->layout.is_cut_short && trw_ok(task))
        test_end(task, self, at);
    if (is_new && trw_ok(task))
        self->mark_count++;
    else
        inflateEnd(&at->stream);
    return trw_ok(task);
}

// Unpacks, in order, the blocks up to the one at `offset` that have never been unpacked.
static bool reach(trw_task *task, const inflater *self, uint64_t offset)
{
    uint8_t byte;
    uint64_t next;
    while ((next = (uint64_t)(self->mark_count - 1) * self->layout.block_size) <= offset &&
           next < self->layout.size) {
        if (!trw_source_read(task, self->blocks, next, &byte, 1))
            return false;
    }
    return true;
}

static bool read_range(trw_task *task, const trw_source *source, uint64_t offset, uint8_t *out,
                       size_t size)
{
    const inflater *self = (const inflater *)source;
    // Each block is copied as soon as it is there, since a long read would push it out again.
    for (size_t part; size > 0; offset += part, out += part, size -= part) {
        part = (size_t)TRW_MIN(size, self->layout.block_size - offset % self->layout.block_size);
        if (!reach(task, self, offset) || !trw_source_read(task, self->blocks, offset, out, part))
            return false;
    }
    return source->size - offset > TESTED_TAIL || reach(task, self, source->size);
}

static void release(void *source)
{
    inflater *self = source;
    for (size_t i = 0; i < self->mark_count; i++)
        inflateEnd(&self->marks[i].stream);
}

static const trw_source *open_stream(trw_task *task, packed_stream from, trw_gzip_length length,
                                     uint32_t crc)
{
    size_t block_size = (size_t)TRW_MIN(length.size / MAX_MARKS + SMALLEST_BLOCK, KEPT_SIZE / 4);
    inflater *self = trw_new(task, inflater, 1);
    mark *marks = trw_new(task, mark, length.size / block_size + 2);
    if (!self || !marks ||
        !require_memory(task, inflateInit2(&marks->stream, from.is_gzip ? GZIP : RAW_DEFLATE)))
        return NULL;
    self->from = from;
    self->crc = crc;
    self->layout =
        (trw_blocks){length.size, block_size, KEPT_SIZE, unpack_block, self, length.is_cut_short};
    self->blocks = trw_block_source(task, self->layout);
    self->marks = marks;
    self->mark_count = 1;
    if (!trw_defer(task, release, self) || !self->blocks)
        return NULL;
    self->source = (trw_source){self->blocks->size, .read = read_range};
    return &self->source;
}

const trw_source *trw_inflating_source(trw_task *task, const trw_source *packed, uint64_t size,
                                       uint32_t crc)
{
    return open_stream(task, (packed_stream){packed, false}, (trw_gzip_length){size, false}, crc);
}

const trw_source *trw_gunzipping_source(trw_task *task, const trw_source *packed,
                                        trw_gzip_length length)
{
    return open_stream(task, (packed_stream){packed, true}, length, 0);
}

trw_gzip_length trw_measure_gzip(trw_task *task, const trw_source *packed, uint64_t most)
{
    trw_task scratch = trw_task_begin(task);
    uint8_t *out = trw_allocate_raw(&scratch, SMALLEST_BLOCK);
    mark at = {0};
    uint64_t size = 0;
    if (out && require_memory(&scratch, inflateInit2(&at.stream, GZIP))) {
        for (size_t came = 1; came > 0 && size < most && trw_ok(&scratch); size += came)
            came = run(&scratch, (packed_stream){packed, true}, &at, out,
                       (size_t)TRW_MIN(most - size, SMALLEST_BLOCK));
        inflateEnd(&at.stream);
    }
    trw_task_join(task, &scratch);
    return (trw_gzip_length){size, .is_cut_short = !at.has_ended};
}
