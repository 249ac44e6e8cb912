// A DMA reference's address is one in RAM only once the game has loaded the file and relocated it.
// In the file it counts bytes or quadwords from some origin, which has to be inferred from the
// data.

#ifndef TRW_SCAN_MESH_PACKETS_REFERENCES_H
#define TRW_SCAN_MESH_PACKETS_REFERENCES_H

#include "scan/mesh/packets/chain.h"
#include "scan/request.h"
#include "scan/window.h"

enum { TRW_MAX_LOAD_ADDRESSES = 16 };

// The addresses at which parts of a file were found to be loaded. All zeros is none.
typedef struct trw_load_addresses {
    trw_dma_addressing items[TRW_MAX_LOAD_ADDRESSES];
    unsigned count;
    unsigned failed_searches;
} trw_load_addresses;

// Works out what the addresses in the chain's references count.
trw_chain_addressing trw_guess_addressing(trw_window *window, const trw_scan_request *request,
                                          const trw_chain *chain, trw_load_addresses *known);

// Gives each reference its offset.
void trw_resolve_references(trw_window *window, trw_chain *chain, trw_chain_addressing how);

#endif
