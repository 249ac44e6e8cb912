// Finds where a file lay in RAM, for references that hold addresses there.

#ifndef TRW_SCAN_MESH_PACKETS_LOAD_ADDRESS_H
#define TRW_SCAN_MESH_PACKETS_LOAD_ADDRESS_H

#include "scan/mesh/packets/chain.h"
#include "scan/window.h"

enum { TRW_FEWEST_SOUGHT_ARRAYS = 4 };

// Tries each origin that puts the data near the chain, for the one at which every array starts and
// ends with a jump in its values. False if there is none.
bool trw_seek_load_address(trw_window *window, const trw_chain *chain, trw_dma_addressing *found);

#endif
