// RenderWare: new textures in a dictionary, and its header after any change of size.

#ifndef TRW_FORMAT_RENDERWARE_TXD_WRITE_H
#define TRW_FORMAT_RENDERWARE_TXD_WRITE_H

#include "tree/edit.h"

// A name like an image's that the dictionary can hold, and that neither it nor `taken` has.
const char *trw_rw_free_texture_name(trw_task *task, const trw_file *dictionary, const char *image,
                                     trw_map *taken);
// Adds a picture of direct colours at 32 bits. Refuses a dictionary that is not for Direct3D.
bool trw_rw_add_texture(trw_task *task, trw_edit *edit, const trw_file *dictionary,
                        const char *name, const trw_picture *picture);

// The writer's hooks.
bool trw_rw_add_new_picture(trw_task *task, const trw_file *file, trw_edit *edit);
bool trw_rw_update_dictionary(trw_task *task, const trw_file *file, const trw_patches *given,
                              trw_patches *applied);

#endif
