// Meshes with no skin, which go with the bone that they hang on.

#ifndef TRW_FIT_MODEL_RIGID_PARTS_H
#define TRW_FIT_MODEL_RIGID_PARTS_H

#include "fit/model/changes.h"
#include "fit/model/match_objects.h"

// Notes each object that hangs on another bone than the old one which it stands for or joins. If
// the writer takes it as a new part of that bone, it stands for nothing afterwards.
void trw_diff_rigid_parts(trw_task *task, trw_model_edit *edit, trw_object_matches *matches);

#endif
