// The places where a palette's pixels may lie. Each function adds to the region's guesses.

#ifndef TRW_SCAN_PICTURE_GUESSES_H
#define TRW_SCAN_PICTURE_GUESSES_H

#include "scan/picture/region.h"

// Where a picture's pixels lie, seen from its palette.
typedef struct trw_arrangement {
    bool has_pixels_first;
    size_t gap;
} trw_arrangement;

// Right before or after a block of palettes, or past a header or padding next to it. With `usual`,
// only in that arrangement.
void trw_guess_beside(trw_region *region, const trw_palette_block *block,
                      const trw_arrangement *usual);
// Where a header has a size, and the offsets of a palette and of pixels.
void trw_guess_by_offsets(trw_region *region);
// End to end beside a block, a picture for each of its palettes.
void trw_guess_lists(trw_region *region, const trw_palette_block *block,
                     const trw_size_tables *tables);

#endif
