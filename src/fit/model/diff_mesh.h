// One mesh of trw_fit_model: what has changed in it, and its new primitives.

#ifndef TRW_FIT_MODEL_DIFF_MESH_H
#define TRW_FIT_MODEL_DIFF_MESH_H

#include "fit/model/fit_model.h"
#include "fit/model/flat_mesh.h"

// `edited` is in the old mesh's space, with the old model's materials and joints, and is used up.
// `fitted` is set only if something has changed. It lives in `task`, and needs nothing of
// `scratch`.
TRW_MUST_USE bool trw_follow_mesh(trw_task *task, trw_task *scratch, const trw_mesh *old,
                                  trw_flat_mesh *edited, trw_mesh *fitted, trw_mesh_change *change);

#endif
