// The changes to materials, apart from their textures.

#ifndef TRW_FIT_MODEL_DIFF_MATERIALS_H
#define TRW_FIT_MODEL_DIFF_MATERIALS_H

#include "fit/model/changes.h"

// For each material of `edited`, the old one of that name, or TRW_NONE. NULL on failure.
TRW_MUST_USE uint32_t *trw_match_materials(trw_task *task, const trw_model *old,
                                           const trw_model *edited);

// The material that one of the old model is a copy of, or else that one itself.
uint32_t trw_original_material(const trw_model *old, uint32_t material);

void trw_diff_materials(trw_task *task, trw_model_edit *edit, const uint32_t *matches);

#endif
