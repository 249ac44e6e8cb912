// JPEG to pictures, for the textures that an exporter puts into a model that way.

#ifndef TRW_EXCHANGE_JPEG_IN_H
#define TRW_EXCHANGE_JPEG_IN_H

#include "asset/picture.h"

enum { TRW_JPEG_BLOCK_SIDE = 8, TRW_JPEG_PLANES = 3 };

// Brightness, blueness or redness, as the file holds it.
typedef struct trw_jpeg_plane {
    // The waves of each block, where its samples would lie. NULL for the colour of a grey picture.
    int16_t *waves;
    size_t stride;
    uint32_t across, down; // how many pixels a sample stands for
    // What each wave of a block was rounded to, by its frequency down and across.
    uint16_t steps[TRW_JPEG_BLOCK_SIDE][TRW_JPEG_BLOCK_SIDE];
} trw_jpeg_plane;

typedef struct trw_jpeg {
    trw_picture picture; // in direct colour
    trw_jpeg_plane planes[TRW_JPEG_PLANES];
} trw_jpeg;

bool trw_is_jpeg(trw_bytes file);
TRW_MUST_USE bool trw_jpeg_read(trw_task *task, trw_bytes file, trw_jpeg *jpeg);

#endif
