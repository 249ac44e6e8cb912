// BLS: runs of vertices of 32 bytes, with nothing that says how they join.

#ifndef TRW_FORMAT_KRI_BLS_H
#define TRW_FORMAT_KRI_BLS_H

#include "scan/scan.h"
#include "scan/window.h"

// Marks the finds of this file. It has only `write`: they are decoded as parts of a model.
extern const trw_finder trw_finder_bls;

// Appends a find for each run that lies between two offsets.
void trw_bls_find_runs(trw_task *task, trw_window *window, uint64_t start, uint64_t end,
                       trw_finds *finds);

// Adds an object with a mesh of points.
TRW_MUST_USE bool trw_bls_add_points(trw_task *task, const trw_find *find, trw_model *model,
                                     uint32_t parent);

#endif
