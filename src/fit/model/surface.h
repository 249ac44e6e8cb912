// Checks a mesh that was read back from a mod.

#ifndef TRW_FIT_MODEL_SURFACE_H
#define TRW_FIT_MODEL_SURFACE_H

#include "asset/model.h"

// Fails unless the two meshes have the same triangles, as far as a format's rounding allows.
TRW_MUST_USE bool trw_require_same_surface(trw_task *task, const trw_mesh *wanted,
                                           const trw_mesh *stored);

#endif
