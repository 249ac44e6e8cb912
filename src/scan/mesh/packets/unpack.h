// Unpacks a chain's UNPACKs, joins those that make one array, and groups the arrays into batches.

#ifndef TRW_SCAN_MESH_PACKETS_UNPACK_H
#define TRW_SCAN_MESH_PACKETS_UNPACK_H

#include "scan/mesh/packets/batch.h"
#include "scan/mesh/packets/chain.h"
#include "scan/window.h"

// Unpacks a chain into `task`, and appends those of its batches that could hold vertices.
void trw_unpack_chain(trw_task *task, trw_window *window, const trw_chain *chain,
                      trw_batches *batches);

#endif
