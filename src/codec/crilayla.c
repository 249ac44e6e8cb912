#include "codec/crilayla.h"

#include <inttypes.h>

enum {
    DISTANCE_BITS = 13,
    SHORTEST = 3,      // both distance and length
    BEST_GROWTH = 255, // a byte of length stands for no more than this
};

bool trw_crilayla_read_header(trw_task *task, const trw_source *packed, trw_crilayla *header)
{
    trw_reader reader =
        trw_reader_load(task, packed, 0, TRW_CRILAYLA_HEADER_SIZE, "CRILAYLA header");
    trw_read_array(&reader, 8, 1, "magic");
    uint32_t size = trw_read_u32(&reader, "unpacked size");
    header->unpacked_size = (uint64_t)size + TRW_CRILAYLA_PLAIN_SIZE;
    header->stream_size = trw_read_u32(&reader, "size of the CRILAYLA stream");
    return trw_require(&reader,
                       trw_fits(TRW_CRILAYLA_HEADER_SIZE + TRW_CRILAYLA_PLAIN_SIZE,
                                header->stream_size, packed->size),
                       "%" PRIu32 " bytes run past the end; the file may be cut short",
                       header->stream_size) &&
           trw_require(&reader, size <= (uint64_t)header->stream_size * BEST_GROWTH,
                       "%" PRIu32 " bytes cannot unpack to the %" PRIu32 " that are claimed",
                       header->stream_size, size);
}

// Bytes from the last to the first, and bits from the highest. Past the start come zeros.
typedef struct bit_reader {
    const uint8_t *start;
    int64_t unread; // bytes; negative past the start
    uint64_t window;
    unsigned count; // of the bits at the window's top
} bit_reader;

static inline uint32_t take(bit_reader *bits, unsigned count)
{
    if (bits->count < count) {
        uint32_t word = 0;
        if (bits->unread >= 4)
            word = trw_le32(bits->start + bits->unread - 4);
        for (int64_t i = 0; bits->unread < 4 && i < bits->unread; i++)
            word = word >> 8 | (uint32_t)bits->start[i] << 24;
        bits->unread -= 4;
        bits->window |= (uint64_t)word << (32 - bits->count);
        bits->count += 32;
    }
    uint32_t value = (uint32_t)(bits->window >> (64 - count));
    bits->window <<= count;
    bits->count -= count;
    return value;
}

static inline bool has_run_out(const bit_reader *bits)
{
    return 8 * bits->unread + bits->count < 0;
}

// A sum of ever wider fields, up to the first that is not all ones.
static inline uint64_t take_length(bit_reader *bits)
{
    static const uint8_t widths[] = {2, 3, 5, 8};
    uint64_t length = SHORTEST;
    for (size_t i = 0;; i += i + 1 < TRW_COUNT(widths)) {
        uint32_t field = take(bits, widths[i]);
        length += field;
        if (field != (1U << widths[i]) - 1)
            return length;
    }
}

static bool expand(trw_task *task, trw_bytes stream, uint8_t *out, size_t size)
{
    bit_reader bits = {stream.data, .unread = (int64_t)stream.size};
    for (size_t left = size; left > 0 && !has_run_out(&bits);) {
        if (!take(&bits, 1)) {
            out[--left] = (uint8_t)take(&bits, 8);
            continue;
        }
        size_t distance = take(&bits, DISTANCE_BITS) + SHORTEST;
        uint64_t length = take_length(&bits);
        if (distance > size - left)
            return trw_fail(task, TROWEL_BROKEN,
                            "the CRILAYLA stream near 0x%" PRIx64
                            " copies from outside its output; the file is damaged",
                            (uint64_t)TRW_MAX(bits.unread, 0) + TRW_CRILAYLA_HEADER_SIZE);
        for (size_t end = left - (size_t)TRW_MIN(length, left); left > end; left--)
            out[left - 1] = out[left - 1 + distance];
    }
    return !has_run_out(&bits) ||
           trw_fail(task, TROWEL_BROKEN, "the CRILAYLA stream ends before its output is complete");
}

const uint8_t *trw_crilayla_unpack(trw_task *task, const trw_source *packed)
{
    trw_crilayla header;
    if (!trw_crilayla_read_header(task, packed, &header))
        return NULL;
    uint8_t *out = trw_allocate_raw(task, header.unpacked_size);
    trw_task scratch = trw_task_begin(task);
    const uint8_t *stream =
        out ? trw_source_load(&scratch, packed, TRW_CRILAYLA_HEADER_SIZE,
                              (uint64_t)header.stream_size + TRW_CRILAYLA_PLAIN_SIZE)
            : NULL;
    if (stream) {
        memcpy(out, stream + header.stream_size, TRW_CRILAYLA_PLAIN_SIZE);
        expand(&scratch, (trw_bytes){stream, header.stream_size}, out + TRW_CRILAYLA_PLAIN_SIZE,
               (size_t)header.unpacked_size - TRW_CRILAYLA_PLAIN_SIZE);
    }
    return trw_task_join(task, &scratch) ? out : NULL;
}
