// Some games upload only vertices, and keep the triangles in a plain list beside the packets.

#ifndef TRW_SCAN_MESH_OUTSIDE_INDICES_H
#define TRW_SCAN_MESH_OUTSIDE_INDICES_H

#include "scan/mesh/found/found.h"

// The faces that make a surface of the reader's entries, counted through all its batches, if the
// packets give them no convincing order. They are sought in the gaps before and after the chain.
trw_faces trw_find_outside_faces(trw_task *task, trw_chain_reader *reader, trw_range before,
                                 trw_range after);

#endif
