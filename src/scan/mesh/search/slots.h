// Orders in which each vertex names its place in the program's output. A vertex that is drawn
// several times names further slots, or a list copies it from one slot to another.

#ifndef TRW_SCAN_MESH_SEARCH_SLOTS_H
#define TRW_SCAN_MESH_SEARCH_SLOTS_H

#include "scan/mesh/search/ranking.h"

// Ranks each way of completing `from`, a reading of the welded sample.
void trw_try_slots(trw_search *search, const trw_scored_reading *from);

#endif
