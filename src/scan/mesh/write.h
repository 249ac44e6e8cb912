// Puts positions, normals, UVs and colours back in place. Without the game's program nothing else
// is safe to change, so every count, index, flag and spare bit stays.

#ifndef TRW_SCAN_MESH_WRITE_H
#define TRW_SCAN_MESH_WRITE_H

#include "scan/finder.h"

bool trw_write_meshes(trw_task *task, const trw_find *find, trw_edit *edit);

#endif
