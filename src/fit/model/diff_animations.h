// The changes to animations.
//
// Editors resample them, so they are compared at the edited file's own key times. An animation or a
// channel that the file lacks has not changed.

#ifndef TRW_FIT_MODEL_DIFF_ANIMATIONS_H
#define TRW_FIT_MODEL_DIFF_ANIMATIONS_H

#include "fit/model/changes.h"
#include "fit/model/match_objects.h"

void trw_diff_animations(trw_task *task, trw_model_edit *edit, const trw_object_matches *matches);

#endif
