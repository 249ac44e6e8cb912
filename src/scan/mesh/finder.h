// The finder of meshes. Unlike a picture, a chain of packets cannot be judged alone: the search
// gathers chains as the sweep meets them, and decides how to read each layout from many batches.

#ifndef TRW_SCAN_MESH_FINDER_H
#define TRW_SCAN_MESH_FINDER_H

#include "scan/finder.h"

extern const trw_finder trw_finder_meshes;

#endif
