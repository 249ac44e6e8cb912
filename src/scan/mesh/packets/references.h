// A DMA reference's address is one in RAM only once the game has loaded the file and relocated it.
// In the file it counts bytes or quadwords from some origin, which has to be inferred from the
// data.

#ifndef TRW_SCAN_MESH_PACKETS_REFERENCES_H
#define TRW_SCAN_MESH_PACKETS_REFERENCES_H

#include "scan/mesh/packets/chain.h"
#include "scan/request.h"
#include "scan/window.h"

// Works out what the addresses in the chain's references count, and gives each its offset.
void trw_resolve_references(trw_window *window, const trw_scan_request *request, trw_chain *chain);

#endif
