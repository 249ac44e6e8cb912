// An exporter may turn a texture into JPEG, which changes every pixel a little.

#ifndef TRW_FIT_PICTURE_JPEG_NOISE_H
#define TRW_FIT_PICTURE_JPEG_NOISE_H

#include "exchange/jpeg_in.h"

// Puts `old`'s pixels back into each block that holds just what an encoder makes of them. `old` is
// in direct colour, and has the JPEG's size. Differences that are all too faint to tell from
// another encoder's rounding are refused, unless `may_drop_faint`.
TRW_MUST_USE bool trw_remove_jpeg_noise(trw_task *task, const trw_picture *old, trw_jpeg *jpeg,
                                        bool may_drop_faint);

#endif
