// The compressed rows of a sprite: nibbles, with runs of zeros counted.

#ifndef TRW_FORMAT_FFT_ZERO_RUNS_H
#define TRW_FORMAT_FFT_ZERO_RUNS_H

#include "base/buffer.h"

enum { TRW_FFT_PACKED_ROWS = 200, TRW_FFT_PACKED_PIXELS = TRW_FFT_PACKED_ROWS * 256 };

typedef struct trw_zero_runs_end {
    size_t pixel_count; // the last run may go past the end
    size_t size;        // of the bytes that were needed
} trw_zero_runs_end;

// `pixels` must be all zeros, or NULL in order only to count.
trw_zero_runs_end trw_fft_unpack_rows(trw_bytes stream, uint8_t *pixels);
// As the game's own files have them.
void trw_fft_pack_rows(trw_buffer *stream, const uint8_t *pixels);

#endif
