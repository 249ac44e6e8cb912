// Edited and new animations become MOT files. Tracks that are as they were keep their bytes.

#ifndef TRW_FORMAT_PLATINUM_MOT_WRITE_H
#define TRW_FORMAT_PLATINUM_MOT_WRITE_H

#include "tree/edit.h"

// For a change that has been fitted, to a model whose `origin` is its trw_rig. `new_ids` are
// those of its new bones, by object.
bool trw_write_motion(trw_task *task, trw_edit *edit, const trw_model_change *change,
                      const trw_map *new_ids);

#endif
