// Guesses at one picture right before or after its palette, or past a header or padding next to it.

#ifndef TRW_SCAN_PICTURE_BESIDE_H
#define TRW_SCAN_PICTURE_BESIDE_H

#include "scan/picture/region.h"

// Where a picture's pixels lie, seen from its palette.
typedef struct trw_arrangement {
    bool has_pixels_first;
    size_t gap;
} trw_arrangement;

// With `usual`, only in that arrangement.
void trw_guess_beside(trw_region *region, const trw_palette_block *block,
                      const trw_arrangement *usual);

#endif
