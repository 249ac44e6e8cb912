// Stands a scanned model upright, and parts a heap. Only its nodes change.

#ifndef TRW_SCAN_ARRANGE_H
#define TRW_SCAN_ARRANGE_H

#include "asset/model.h"

// The rotation that brings Z up to Y.
#define TRW_Z_UP trw_quaternion_normalize((trw_vec4){-1, 0, 0, 1})

// Lays the parts side by side if most of them lie around the origin, as do parts that the game
// places with matrices of its own. Meshes that share vertices are one part. A model that is no such
// heap is turned if its up axis seems to be Z. Each of its objects has a mesh and no parent.
TRW_MUST_USE bool trw_arrange(trw_task *task, trw_model *model, bool guesses_up);

#endif
