// Puts the parts of a scanned model in place, and stands it upright. Only its nodes change.

#ifndef TRW_SCAN_SHAPE_ARRANGE_H
#define TRW_SCAN_SHAPE_ARRANGE_H

#include "scan/finder.h"

// The rotation that brings Z up to Y.
#define TRW_Z_UP trw_quaternion_normalize((trw_vec4){-1, 0, 0, 1})

// Parts that lie around the origin are placed by the game, with matrices of its own. They go to
// their bones if those are found, and otherwise side by side. A model that is no such heap is
// turned if its up axis seems to be Z. Each of its objects has a mesh and no parent.
TRW_MUST_USE bool trw_arrange(trw_task *task, const trw_find *find, trw_model *model,
                              bool guesses_up);

#endif
