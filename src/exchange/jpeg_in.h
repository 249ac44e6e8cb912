// JPEG to pictures, for the textures that an exporter puts into a model that way.

#ifndef TRW_EXCHANGE_JPEG_IN_H
#define TRW_EXCHANGE_JPEG_IN_H

#include "asset/picture.h"

enum { TRW_JPEG_BLOCK_SIDE = 8 };

typedef struct trw_jpeg {
    trw_picture picture; // in direct colour
    // What each wave of brightness was rounded to, by its frequency down and across.
    uint16_t steps[TRW_JPEG_BLOCK_SIDE][TRW_JPEG_BLOCK_SIDE];
    uint16_t color_step; // the same for a block's mean colour
} trw_jpeg;

bool trw_is_jpeg(trw_bytes file);
TRW_MUST_USE bool trw_jpeg_read(trw_task *task, trw_bytes file, trw_jpeg *jpeg);

#endif
