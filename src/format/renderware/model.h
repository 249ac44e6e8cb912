// RenderWare: a clump as a model, with its frames, materials, skins and wheels.

#ifndef TRW_FORMAT_RENDERWARE_MODEL_H
#define TRW_FORMAT_RENDERWARE_MODEL_H

#include "format/renderware/clump.h"

// `node` is the file, near which its textures are sought. Each mesh's `origin` is in mesh.h.
bool trw_rw_make_model(trw_task *task, const trw_node *node, const trw_rw_clump *clump,
                       trw_model *model);

#endif
