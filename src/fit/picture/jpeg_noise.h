// An exporter may turn a texture into JPEG, which changes every pixel a little.

#ifndef TRW_FIT_PICTURE_JPEG_NOISE_H
#define TRW_FIT_PICTURE_JPEG_NOISE_H

#include "exchange/jpeg_in.h"

// Puts `old`'s pixels back into each block that differs from them by no more than the file's own
// rounding can explain. `old` is in direct colour, and has the JPEG's size.
void trw_remove_jpeg_noise(const trw_picture *old, trw_jpeg *jpeg);

#endif
