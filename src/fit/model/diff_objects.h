// The changes to bones, and to the names and custom properties of objects.

#ifndef TRW_FIT_MODEL_DIFF_OBJECTS_H
#define TRW_FIT_MODEL_DIFF_OBJECTS_H

#include "fit/model/changes.h"
#include "fit/model/match_objects.h"

// The changes to meshes must be known by now.
void trw_diff_objects(trw_task *task, trw_model_edit *edit, const trw_object_matches *matches);

#endif
