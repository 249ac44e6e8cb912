// Finds the bones that the user has added.
//
// For a writer that stores bones, each is added to the old model before the two are compared: as
// its last object and its skin's last joint, in the place of its parent. It has then only moved.

#ifndef TRW_FIT_MODEL_NEW_BONES_H
#define TRW_FIT_MODEL_NEW_BONES_H

#include "fit/model/changes.h"

// Does nothing if the model has not just one skin, or if a joint is missing: that may be renamed.
void trw_add_new_bones(trw_task *task, trw_model_edit *edit);

#endif
