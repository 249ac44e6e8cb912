// Fits a model that has been through an editor to the one that it came from.
//
// Blender renames objects and materials, reorders and splits vertices, turns bones, and rounds
// normals. All that is undone here, so that a writer sees only what the user did.
//
// What holds for a changed mesh:
// - It is in the old mesh's own space. Moving its object, or adding one, has become vertices,
//   unless the object is placed and that is all that was done to it.
// - Materials and joints are numbers of the old model, and weights sum to 1. A material may come
//   from another mesh.
// - A primitive has the arrays, and the morph targets, that the old one with its material had.
//   Normals and tangents that the file lacks are computed.
// - A number that the user left alone is the old one exactly, so compare to keep the old bits.
// - If `new_topology` is NULL, the primitives, their vertices and their indices correspond to the
//   old ones, one to one. Otherwise there is one primitive for each material, of any size, and no
//   vertex is unused. A deleted mesh has none.

#ifndef TRW_FIT_MODEL_FIT_MODEL_H
#define TRW_FIT_MODEL_FIT_MODEL_H

#include "fit/model/changes.h"

// Fills in `fitted` and the changes, but for those to a material's textures, from `old` and
// `edited`. See trw_gltf for `is_bound_in_world`. `is_placed` may be NULL.
TRW_MUST_USE bool trw_fit_model(trw_task *task, trw_model_edit *edit, bool is_bound_in_world,
                                trw_is_placed_hook *is_placed);

#endif
