// Which numbers are the positions. Normals, UVs and colours all make a fair surface too, so each
// candidate is first weighed by how much it looks like one of those.

#ifndef TRW_SCAN_MESH_SEARCH_POSITIONS_H
#define TRW_SCAN_MESH_SEARCH_POSITIONS_H

#include "scan/mesh/search/ranking.h"

// Tries every reading of the sample.
void trw_search_readings(trw_search *search);

#endif
