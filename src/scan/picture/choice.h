// From the bytes of a region to the pictures in it.

#ifndef TRW_SCAN_PICTURE_CHOICE_H
#define TRW_SCAN_PICTURE_CHOICE_H

#include "scan/picture/region.h"

// The region has its task, its bytes and its place. `phases` are those of trw_color_phases. The
// guesses that it gives do not overlap.
trw_guesses trw_choose_pictures(trw_region *region, unsigned phases);

#endif
