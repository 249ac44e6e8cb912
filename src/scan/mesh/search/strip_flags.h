// Which bit or value marks where strips end. There are thousands of candidates, so each is first
// weighed by its pattern alone, and only the best few by the surface that they give.

#ifndef TRW_SCAN_MESH_SEARCH_STRIP_FLAGS_H
#define TRW_SCAN_MESH_SEARCH_STRIP_FLAGS_H

#include "scan/mesh/search/ranking.h"

// Ranks each way of completing `from`, a reading of the welded sample.
void trw_try_strip_flags(trw_search *search, const trw_scored_reading *from);

#endif
