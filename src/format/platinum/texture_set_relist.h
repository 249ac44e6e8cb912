// Images that are added to a texture set, or removed.

#ifndef TRW_FORMAT_PLATINUM_TEXTURE_SET_RELIST_H
#define TRW_FORMAT_PLATINUM_TEXTURE_SET_RELIST_H

#include "tree/relist.h"

// The hooks of trw_writer.
bool trw_texture_set_new_picture(trw_task *task, const trw_file *file, trw_edit *edit);
bool trw_texture_set_relist(trw_task *task, const trw_file *file, trw_edit *edit,
                            const trw_relisting *change);

#endif
