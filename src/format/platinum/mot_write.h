// Edited animations go back into their MOT files. Tracks that are as they were keep their bytes.

#ifndef TRW_FORMAT_PLATINUM_MOT_WRITE_H
#define TRW_FORMAT_PLATINUM_MOT_WRITE_H

#include "tree/edit.h"

// For a change that has been fitted, to a model whose `origin` is its trw_rig.
bool trw_write_motion(trw_task *task, trw_edit *edit, const trw_model_change *change);

#endif
