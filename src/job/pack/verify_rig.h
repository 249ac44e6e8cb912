// Reads a model's bones and animations back from the mod.

#ifndef TRW_JOB_PACK_VERIFY_RIG_H
#define TRW_JOB_PACK_VERIFY_RIG_H

#include "job/pack/model_textures.h"

// Fails unless `stored` holds the changes to them. Adds a line for each kind.
TRW_MUST_USE bool trw_verify_rig(trw_task *task, const trw_edit *edit, const trw_model *stored,
                                 trw_change_lines *lines);

#endif
