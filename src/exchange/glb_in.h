// GLB to models, as Blender and other editors write them.

#ifndef TRW_EXCHANGE_GLB_IN_H
#define TRW_EXCHANGE_GLB_IN_H

#include "asset/model.h"

// Reads what an edit can consist of: the objects of the scene, meshes, skins, the names of
// materials, and their textures, each with the bytes of its image as `png`, whatever they are.
// Every index is checked, but for the joints of a vertex, and names are never NULL.
// The model points into `glb`.
TRW_MUST_USE bool trw_glb_read(trw_task *task, trw_bytes glb, trw_model *model);

#endif
