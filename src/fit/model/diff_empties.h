// Empties stand for props that were not found, and no writer takes a change to one.

#ifndef TRW_FIT_MODEL_DIFF_EMPTIES_H
#define TRW_FIT_MODEL_DIFF_EMPTIES_H

#include "fit/model/changes.h"
#include "fit/model/match_objects.h"

// Notes the first that is moved, copied or deleted. Editors list those of one name in any order.
void trw_diff_empties(trw_task *task, trw_model_edit *edit, const trw_object_matches *matches);

#endif
