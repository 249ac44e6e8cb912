// Crash Twinsanity: a mesh as the game must hold it, where an editor shows it otherwise.

#ifndef TRW_FORMAT_TWINSANITY_GAME_MESH_H
#define TRW_FORMAT_TWINSANITY_GAME_MESH_H

#include "asset/model.h"

// A copy as it was before its vertices went through `baked`, which may be NULL.
trw_mesh trw_twin_unbaked(trw_task *task, const trw_mesh *mesh, const trw_matrix *baked);
// `tints` has a factor for each material.
bool trw_twin_is_tinted(const trw_mesh *mesh, const trw_vec4 *tints);
trw_mesh trw_twin_tinted(trw_task *task, const trw_mesh *mesh, const trw_vec4 *tints);

#endif
