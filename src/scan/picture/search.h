// The search for pictures that have no known header and no packets: plain or swizzled indices near
// their palette. These are the hooks of its finder, which is in format/raw.

#ifndef TRW_SCAN_PICTURE_SEARCH_H
#define TRW_SCAN_PICTURE_SEARCH_H

#include "scan/finder.h"
#include "scan/raw_picture.h"

typedef struct trw_found_picture {
    trw_raw_picture raw;
    double confidence;
} trw_found_picture;

typedef TRW_LIST(trw_found_picture) trw_found_pictures;

bool trw_may_hold_palette(const uint8_t *at);
void trw_begin_picture_search(trw_scanner *scanner);
void trw_visit_colors(trw_scanner *scanner, uint64_t offset);
// Searches what the finds so far have left. The list is in the window's task.
trw_found_pictures trw_end_picture_search(trw_scanner *scanner);

#endif
