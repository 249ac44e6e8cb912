// How entries in a given order make triangles: as strips, fans, a list or quads; how many of them
// are padding; and where lengths of their own end the strips.

#ifndef TRW_SCAN_MESH_SEARCH_STRIP_ENDS_H
#define TRW_SCAN_MESH_SEARCH_STRIP_ENDS_H

#include "scan/mesh/search/ranking.h"

// Ranks each way of completing `from`, a reading of the welded sample.
void trw_try_strip_ends(trw_search *search, const trw_scored_reading *from);

#endif
