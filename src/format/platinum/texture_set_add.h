// The new images of an edited model join the texture set beside it.

#ifndef TRW_FORMAT_PLATINUM_TEXTURE_SET_ADD_H
#define TRW_FORMAT_PLATINUM_TEXTURE_SET_ADD_H

#include "tree/edit.h"

// Ids are global, so a new texture's is a hash of its image. Any other is named by its id.
uint32_t trw_texture_id(const trw_texture *texture);

bool trw_add_new_textures(trw_task *task, const trw_file *file, trw_edit *edit);

#endif
