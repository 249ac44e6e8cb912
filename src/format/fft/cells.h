// UNIT.BIN and WLDFACE.BIN are sheets of cells, each with a palette of its own. Such a sheet is one
// picture in direct colour.

#ifndef TRW_FORMAT_FFT_CELLS_H
#define TRW_FORMAT_FFT_CELLS_H

#include "format/fft/bitmaps.h"

// Cells of one size, in rows. A list of these ends with a count of 0. What lies in none of them
// has the first palette.
typedef struct trw_fft_cells {
    uint16_t count, columns;
    uint16_t x, y, width, height;
    uint16_t first_palette, palette_step;
} trw_fft_cells;

TRW_MUST_USE bool trw_fft_decode_cells(trw_task *task, const trw_ps1_bitmap *bitmap,
                                       const trw_fft_cells *cells, trw_picture *picture);
bool trw_fft_write_cells(trw_task *task, trw_edit *edit, const trw_ps1_bitmap *bitmap,
                         const trw_fft_cells *cells);

#endif
