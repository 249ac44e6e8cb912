// Follows a chain from its start, and weighs the evidence that it is one.

#ifndef TRW_SCAN_MESH_PACKETS_WALK_H
#define TRW_SCAN_MESH_PACKETS_WALK_H

#include "scan/mesh/packets/chain.h"
#include "scan/request.h"
#include "scan/window.h"

// Fills in the chain, but for where its references lead. It reuses the list of uploads, which lives
// in the window's task.
void trw_walk_chain(trw_window *window, const trw_scan_request *request, uint64_t offset,
                    trw_chain *chain);

#endif
