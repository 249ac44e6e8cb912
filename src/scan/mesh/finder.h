// The finder of meshes. Unlike a picture, a chain of packets cannot be judged alone: the search
// gathers chains as the sweep meets them, and decides how to read each layout from many batches.

#ifndef TRW_SCAN_MESH_FINDER_H
#define TRW_SCAN_MESH_FINDER_H

#include "scan/scan.h"
#include "scan/window.h"

extern const trw_finder trw_finder_meshes; // it has no `examine`

typedef struct trw_mesh_search trw_mesh_search;

// What is found goes in `task`, and what the search needs meanwhile in the window's.
TRW_MUST_USE trw_mesh_search *trw_mesh_search_begin(trw_task *task, trw_window *window,
                                                    const trw_scan_request *request);
void trw_mesh_search_visit(trw_mesh_search *search, uint64_t offset);
void trw_mesh_search_end(trw_mesh_search *search, trw_scan *scan);

#endif
