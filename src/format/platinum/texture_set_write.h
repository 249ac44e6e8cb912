// Puts pictures and members back into a texture set.

#ifndef TRW_FORMAT_PLATINUM_TEXTURE_SET_WRITE_H
#define TRW_FORMAT_PLATINUM_TEXTURE_SET_WRITE_H

#include "tree/edit.h"

bool trw_texture_set_write(trw_task *task, const trw_file *file, trw_edit *edit);
bool trw_texture_set_rebuild(trw_task *task, const trw_file *file, const trw_edits *edits);

#endif
