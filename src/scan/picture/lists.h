// Guesses at pictures that lie end to end, beside their palettes in the same order.

#ifndef TRW_SCAN_PICTURE_LISTS_H
#define TRW_SCAN_PICTURE_LISTS_H

#include "scan/picture/region.h"

// A table of sizes may tell that the list has more palettes than the block.
void trw_guess_lists(trw_region *region, const trw_palette_block *block,
                     const trw_size_tables *tables);

#endif
