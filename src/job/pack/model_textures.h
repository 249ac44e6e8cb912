// The textures within a user's model: which of the game's pictures each one stands for.

#ifndef TRW_JOB_PACK_MODEL_TEXTURES_H
#define TRW_JOB_PACK_MODEL_TEXTURES_H

#include "job/pack/model.h"

// Lists each that may be a repainted picture. Any other difference becomes a change to a material.
void trw_match_textures(trw_task *task, trw_model_edit *edit, const trw_model_file *file,
                        trw_texture_copies *copies);

#endif
