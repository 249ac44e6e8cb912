// How well the bytes at some place pass for the array that a reference leads to.

#ifndef TRW_SCAN_MESH_PACKETS_ARRAY_FIT_H
#define TRW_SCAN_MESH_PACKETS_ARRAY_FIT_H

#include "scan/mesh/packets/chain.h"
#include "scan/window.h"

enum {
    TRW_NOISE_COST = 256,
    TRW_IMPOSSIBLE_COST = 4 * TRW_NOISE_COST,
    TRW_JUDGED_RECORD_ROWS = 4,  // at most
    TRW_FARTHEST_DATA = 4 << 20, // from its chain
};

// Whether it lies in the file, and apart from the chain.
static inline bool trw_may_lie_at(const trw_window *window, const trw_chain *chain, int64_t place,
                                  uint32_t size)
{
    return place >= 0 && trw_fits((uint64_t)place, size, window->source.size) &&
           ((uint64_t)place >= chain->end || (uint64_t)place + size <= chain->first_tag);
}

// How much more the values jump at an array's two ends than just within them. Other arrays' bytes
// are smooth too, but only the right place has both jumps.
int trw_edge_contrast(trw_window *window, int64_t place, const trw_vif_command *unpack,
                      size_t record_rows);
// Its roughness, less that contrast. It is mostly below 0 at the right place.
int trw_cost_at(trw_window *window, int64_t place, const trw_vif_command *unpack);

#endif
