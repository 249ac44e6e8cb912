// What the game's headerless files share: entries that are bitmaps.

#ifndef TRW_FORMAT_FFT_BITMAPS_H
#define TRW_FORMAT_FFT_BITMAPS_H

#include "format/ps1/bitmap.h"

// Nearly every picture has rows of 256 pixels of 4 bits.
enum {
    TRW_FFT_WIDTH = 256,
    TRW_FFT_ROW_SIZE = 128,
    TRW_FFT_COLORS = 16,
    TRW_FFT_PALETTE_SIZE = 32
};

// The entry's data is a copy. Where the bitmap names no file, it is this one. NULL on failure.
trw_entry *trw_fft_add_bitmap(trw_task *task, trw_file *file, const char *name,
                              trw_ps1_bitmap bitmap);

// How many of `count` palettes are left without the unused ones at their end; at least 1.
uint32_t trw_fft_used_palettes(const uint8_t *cells, uint32_t count);

#endif
