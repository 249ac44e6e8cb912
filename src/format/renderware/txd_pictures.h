// RenderWare: a dictionary's pictures, and what their alpha asks of a material.

#ifndef TRW_FORMAT_RENDERWARE_TXD_PICTURES_H
#define TRW_FORMAT_RENDERWARE_TXD_PICTURES_H

#include "tree/format.h"

bool trw_rw_decode_texture(trw_task *task, const trw_file *file, const trw_entry *entry,
                           trw_asset *asset);

// For a picture of the dictionary `node`. One that cannot be read is opaque.
trw_blend trw_rw_blend_of(trw_task *task, const trw_node *node, const char *name);

#endif
