// Infers which picture each of a file's chains shows. One that is doubtful gets none.

#ifndef TRW_SCAN_MESH_BINDING_INFERENCE_H
#define TRW_SCAN_MESH_BINDING_INFERENCE_H

#include "scan/recipe_textures.h"
#include "tree/format.h"

// Appends the parts that have a picture or end one, in file order.
void trw_infer_bindings(trw_task *task, const trw_file *file, trw_bindings *bindings);

#endif
