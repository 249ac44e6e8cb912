// The textures within a user's model: which of the game's pictures each one stands for.

#ifndef TRW_JOB_PACK_MODEL_TEXTURES_H
#define TRW_JOB_PACK_MODEL_TEXTURES_H

#include "job/pack/picture.h"

// One of the game's pictures, as the user's model holds it.
typedef struct trw_texture_copy {
    const trw_node *picture;
    trw_picture_file file;
} trw_texture_copy;

typedef TRW_LIST(trw_texture_copy) trw_texture_copies;

// Lists each that may be a repainted picture, with the origin and options of `model_file`. Any
// other difference becomes a change to a material.
void trw_match_textures(trw_task *task, trw_model_edit *edit, const trw_picture_file *model_file,
                        trw_texture_copies *copies);

#endif
