// RenderWare's texture dictionary, as the models that draw on it see it.

#ifndef TRW_FORMAT_RENDERWARE_TXD_H
#define TRW_FORMAT_RENDERWARE_TXD_H

#include "tree/format.h"

extern const trw_format trw_format_renderware_txd;

// What a material needs to show a picture of the dictionary `node`. One that cannot be read is
// opaque.
trw_blend trw_rw_blend_of(trw_task *task, const trw_node *node, const char *name);

#endif
