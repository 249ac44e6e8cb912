// Pictures to PNG: indexed where the picture is, with its own indices.

#ifndef TRW_EXCHANGE_PNG_OUT_H
#define TRW_EXCHANGE_PNG_OUT_H

#include "asset/picture.h"

// `palette` picks among an indexed picture's palettes. The option `small` trades time for size.
TRW_MUST_USE bool trw_png_write(trw_task *task, const trw_picture *picture, uint32_t palette,
                                trw_bytes *png);

#endif
