// In what order vertices are drawn: as stored, by indices or addresses, or by slots.

#ifndef TRW_SCAN_MESH_SEARCH_ORDERS_H
#define TRW_SCAN_MESH_SEARCH_ORDERS_H

#include "scan/mesh/search/ranking.h"

// Ranks each way of completing `from`, a reading of the welded sample.
void trw_try_orders(trw_search *search, const trw_scored_reading *from);

#endif
