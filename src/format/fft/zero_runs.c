// Unlike plain rows these run high nibble first, so each pair of pixels changes places.

#include "format/fft/zero_runs.h"

// After a zero nibble comes a run's length, or one of these, which say how many nibbles it has.
enum { ONE_NIBBLE = 0, TWO_NIBBLES = 7, THREE_NIBBLES = 8, LONGEST_RUN = 4095 };

// Zeros past the end.
static unsigned take_nibble(trw_bytes stream, size_t *at)
{
    size_t nibble = (*at)++;
    return nibble / 2 < stream.size ? stream.data[nibble / 2] >> (nibble % 2 ? 0 : 4) & 15U : 0;
}

static size_t take_run(trw_bytes stream, size_t *at)
{
    unsigned code = take_nibble(stream, at);
    unsigned count = code == ONE_NIBBLE      ? 1
                     : code == TWO_NIBBLES   ? 2
                     : code == THREE_NIBBLES ? 3
                                             : 0;
    size_t length = count ? 0 : code;
    for (unsigned i = 0; i < count; i++)
        length |= take_nibble(stream, at) << 4 * i;
    return length;
}

trw_zero_runs_end trw_fft_unpack_rows(trw_bytes stream, uint8_t *pixels)
{
    size_t at = 0;
    size_t count = 0;
    while (count < TRW_FFT_PACKED_PIXELS && at / 2 < stream.size) {
        unsigned value = take_nibble(stream, &at);
        if (value && pixels)
            pixels[count ^ 1] = (uint8_t)value;
        count += value ? 1 : take_run(stream, &at);
    }
    return (trw_zero_runs_end){count, TRW_MIN((at + 1) / 2, stream.size)};
}

static void put_nibble(trw_buffer *stream, size_t *count, size_t value)
{
    if ((*count)++ % 2 == 0)
        trw_put_u8(stream, (uint8_t)(value << 4));
    else if (trw_ok(stream->task))
        stream->data[stream->size - 1] |= value & 15;
}

void trw_fft_pack_rows(trw_buffer *stream, const uint8_t *pixels)
{
    size_t count = 0;
    for (size_t at = 0; at < TRW_FFT_PACKED_PIXELS;) {
        put_nibble(stream, &count, pixels[at ^ 1]);
        size_t run = 0;
        while (run < LONGEST_RUN && at + run < TRW_FFT_PACKED_PIXELS && !pixels[(at + run) ^ 1])
            run++;
        at += TRW_MAX(run, 1);
        if (run > 15 || run == TWO_NIBBLES || run == THREE_NIBBLES)
            put_nibble(stream, &count,
                       run > 255  ? THREE_NIBBLES
                       : run > 15 ? TWO_NIBBLES
                                  : ONE_NIBBLE);
        for (; run > 0; run >>= 4)
            put_nibble(stream, &count, run);
    }
}
