// A PNG may hold light, and not the values that a screen takes, and say so.

#ifndef TRW_FIT_PICTURE_GAMMA_H
#define TRW_FIT_PICTURE_GAMMA_H

#include "exchange/png_in.h"

// Reads a PNG of `old`, which a new picture lacks. Editors differ in the curve that they use, and
// some only change the label, so this takes the reading that leaves most pixels as they were.
TRW_MUST_USE bool trw_read_png_like(trw_task *task, trw_bytes file, const trw_picture *old,
                                    uint32_t palette, trw_png *png);

#endif
