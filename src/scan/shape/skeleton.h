// Gives a scanned model the bones that its file holds, if they make its parts meet.

#ifndef TRW_SCAN_SHAPE_SKELETON_H
#define TRW_SCAN_SHAPE_SKELETON_H

#include "asset/model.h"
#include "base/source.h"

// `place` is where the meshes lie; the bones are sought there and nearby. Each object has a mesh
// and no parent. Gives whether it found any: the objects are then their children, below one root.
bool trw_add_skeleton(trw_task *task, trw_range place, trw_model *model);

#endif
