// Gathers chains that lie near each other into finds.

#ifndef TRW_SCAN_MESH_GATHERING_H
#define TRW_SCAN_MESH_GATHERING_H

#include "scan/mesh/found/found.h"

// What a chain or a find draws.
typedef struct trw_mesh_contents {
    uint64_t triangles;
    uint64_t points;
    uint64_t entries;
    double confidence; // summed over the entries
    // The rule that reads the longest run of entries, and that run's length.
    trw_rule main_rule;
    uint64_t main_entries;
    bool has_outside_faces;
} trw_mesh_contents;

typedef struct trw_gathering {
    trw_task *task; // holds the finds
    const trw_mesh_scan *shared;
    trw_finds finds;

    // The find that is still growing
    trw_found_meshes *found;
    uint64_t found_end;
    trw_mesh_contents total;
} trw_gathering;

// Chains come in file order, each with a reader at its first batch. One that draws nothing is left
// out.
void trw_gather_chain(trw_gathering *all, trw_task *scratch, trw_found_chain chain,
                      trw_chain_reader *reader);
void trw_end_find(trw_gathering *all, trw_task *scratch);

#endif
