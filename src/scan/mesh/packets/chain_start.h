// The sweep finds an UNPACK anywhere in a chain. This finds where that chain starts.

#ifndef TRW_SCAN_MESH_PACKETS_CHAIN_START_H
#define TRW_SCAN_MESH_PACKETS_CHAIN_START_H

#include "scan/request.h"
#include "scan/window.h"

// Where the chain starts whose UNPACK lies at `seed`: at or after `floor`.
uint64_t trw_find_chain_start(trw_window *window, const trw_scan_request *request, uint64_t seed,
                              uint64_t floor);

#endif
