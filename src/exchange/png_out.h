// Pictures to PNG: indexed where the picture is, with its own indices.

#ifndef TRW_EXCHANGE_PNG_OUT_H
#define TRW_EXCHANGE_PNG_OUT_H

#include "asset/asset.h"

// `palette` picks among an indexed picture's palettes. The option `small` trades time for size.
TRW_MUST_USE bool trw_png_write(trw_task *task, const trw_picture *picture, uint32_t palette,
                                trw_bytes *png);
// An animated PNG, whose first frame is the picture itself. With no frames, a plain one.
TRW_MUST_USE bool trw_png_write_frames(trw_task *task, const trw_picture *picture, uint32_t palette,
                                       const trw_picture_frame *frames, size_t count,
                                       trw_bytes *png);

#endif
