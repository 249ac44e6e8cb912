// Reads a model's materials back from the mod.

#ifndef TRW_JOB_PACK_VERIFY_MATERIALS_H
#define TRW_JOB_PACK_VERIFY_MATERIALS_H

#include "job/pack/model_textures.h"

// Fails unless `stored` holds the changes to them. Adds a line for each material.
TRW_MUST_USE bool trw_verify_materials(trw_task *task, const trw_edit *edit,
                                       const trw_model *stored, trw_change_lines *lines);

#endif
