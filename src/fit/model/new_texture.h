// An image in the user's model that is none of the game's pictures.

#ifndef TRW_FIT_MODEL_NEW_TEXTURE_H
#define TRW_FIT_MODEL_NEW_TEXTURE_H

#include "asset/model.h"
#include "asset/picture.h"

// In true colour, and with green as the game has it.
TRW_MUST_USE bool trw_read_new_texture(trw_task *task, const trw_texture *texture,
                                       trw_picture *picture);

#endif
