// One mesh of trw_fit_model: what has changed in it, and its new primitives.

#ifndef TRW_FIT_MODEL_DIFF_MESH_H
#define TRW_FIT_MODEL_DIFF_MESH_H

#include "fit/model/changes.h"
#include "fit/model/flat_mesh.h"

typedef struct trw_mesh_diff {
    unsigned details; // 0 if nothing has changed, and on failure
    const char *new_topology;
    trw_mesh fitted;
} trw_mesh_diff;

// `edited` is in the old mesh's space, with the old model's materials and joints, and is used up.
// The result lives in `task`, and needs nothing of `scratch`.
trw_mesh_diff trw_diff_mesh(trw_task *task, trw_task *scratch, const trw_mesh *old,
                            trw_flat_mesh *edited);

#endif
