// A unit put together from its sheet, for --frames: all its frames as one picture, and each
// sequence as a picture that moves.

#ifndef TRW_FORMAT_FFT_FRAMES_H
#define TRW_FORMAT_FFT_FRAMES_H

#include "tree/format.h"

// Lists them, with this `id`. The sheet must last as long as the file is open. Tables that are
// missing or damaged cost only these pictures.
bool trw_fft_add_frames(trw_task *task, trw_file *file, const trw_picture *sheet, uint64_t id);
TRW_MUST_USE bool trw_fft_draw_frames(trw_task *task, const trw_entry *entry, trw_asset *asset);

#endif
