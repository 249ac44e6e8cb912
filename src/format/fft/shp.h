// Final Fantasy Tactics, BATTLE/*.SHP: frames, each of up to eight rectangles of a unit's sheet.

#ifndef TRW_FORMAT_FFT_SHP_H
#define TRW_FORMAT_FFT_SHP_H

#include "tree/format.h"

enum { TRW_FFT_MAX_FRAMES = 256, TRW_FFT_MAX_PIECES = 8 };

typedef struct trw_fft_piece {
    int16_t x, y; // of its top left corner, from near the unit's feet
    uint16_t u, v;
    uint8_t width, height;
    bool is_mirrored, is_upside_down;
} trw_fft_piece;

typedef struct trw_fft_frame {
    size_t piece_count;
    trw_fft_piece pieces[TRW_FFT_MAX_PIECES]; // the first is in front
} trw_fft_frame;

// The state of an open file. The frames for a unit in water are checked, and not kept.
typedef struct trw_fft_frames {
    TRW_LIST(trw_fft_frame) list;
    size_t first_of_sp2;
} trw_fft_frames;

extern const trw_format trw_format_fft_shp;

#endif
