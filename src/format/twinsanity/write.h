// Crash Twinsanity: the hooks that put edited assets back.

#ifndef TRW_FORMAT_TWINSANITY_WRITE_H
#define TRW_FORMAT_TWINSANITY_WRITE_H

#include "tree/edit.h"

// For a picture of a PSM, PTC or font. The texture keeps its header and its size.
bool trw_twin_write_picture(trw_task *task, const trw_file *file, trw_edit *edit);
// For a chunk's textures, and for a bare one. These may change size.
bool trw_twin_write_texture(trw_task *task, const trw_file *file, trw_edit *edit);
// A whole new item, with 256 colours and mip levels. `flags` are an edit's.
trw_bytes trw_twin_make_texture(trw_task *task, trw_edited_png *png, unsigned flags);
// For a chunk's models, and for a bare one.
bool trw_twin_write_model(trw_task *task, const trw_file *file, trw_edit *edit);

#endif
