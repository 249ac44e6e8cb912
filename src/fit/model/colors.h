// Vertex colours that cannot go back: those that Blender 3.4 has scrambled, and those of a mesh
// that has none in the game.

#ifndef TRW_FIT_MODEL_COLORS_H
#define TRW_FIT_MODEL_COLORS_H

#include "fit/model/flat_mesh.h"

// Fails if the user painted such colours. Otherwise the scrambled ones are taken away.
TRW_MUST_USE bool trw_check_colors(trw_task *task, const char *name, const trw_flat_mesh *old,
                                   trw_flat_mesh *edited);

#endif
