// Checks that placed objects came back from the mod where the user put them.

#ifndef TRW_FIT_MODEL_PLACEMENTS_H
#define TRW_FIT_MODEL_PLACEMENTS_H

#include "fit/model/changes.h"

bool trw_has_new_placements(const trw_model_edit *edit);

// Lower levels of detail do not count, since `stored` may have been read without them.
TRW_MUST_USE bool trw_require_placements(trw_task *task, const trw_model_edit *edit,
                                         const trw_model *stored);

#endif
