// Guesses at pictures whose header has their size, and the offsets of their pixels and palette.

#ifndef TRW_SCAN_PICTURE_OFFSETS_H
#define TRW_SCAN_PICTURE_OFFSETS_H

#include "scan/picture/region.h"

void trw_guess_by_offsets(trw_region *region);

#endif
