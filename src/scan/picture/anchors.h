// Where pixels may start after a block of palettes, or end before it.

#ifndef TRW_SCAN_PICTURE_ANCHORS_H
#define TRW_SCAN_PICTURE_ANCHORS_H

#include "scan/picture/region.h"

enum { TRW_MAX_ANCHORS = 8, TRW_LONGEST_PADDING = 2048 };

typedef struct trw_anchors {
    size_t items[TRW_MAX_ANCHORS];
    size_t count;
} trw_anchors;

// Right at the block, and wherever a header or padding gives way to other bytes.
trw_anchors trw_anchors_of(const trw_region *region, const trw_palette_block *block,
                           bool is_before);
// Whether a palette, a header or padding ends there.
bool trw_follows_something(const trw_region *region, size_t at);

#endif
