// Makes a model of a find: a mesh for each chain, with its vertices welded.

#ifndef TRW_SCAN_MESH_MODEL_H
#define TRW_SCAN_MESH_MODEL_H

#include "scan/finder.h"

// Adds an object for each chain of a find of meshes, below `parent` or TRW_NONE.
TRW_MUST_USE bool trw_add_found_meshes(trw_task *task, const trw_file *file, const trw_find *find,
                                       trw_model *model, uint32_t parent);

bool trw_decode_meshes(trw_task *task, const trw_file *file, const trw_find *find,
                       trw_asset *asset);

#endif
