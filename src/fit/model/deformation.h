// Moves any point as the vertices near it have moved, so that a shadow or a distant mesh can follow
// the mesh that was edited.

#ifndef TRW_FIT_MODEL_DEFORMATION_H
#define TRW_FIT_MODEL_DEFORMATION_H

#include "asset/model.h"

// All zeros is an empty one.
typedef struct trw_deformation {
    TRW_LIST(struct trw_moved_point) points; // a k-d tree, once it is prepared
    bool has_moved;
    bool is_affine; // one matrix moves them all, as when the whole was scaled
    trw_matrix matrix;
} trw_deformation;

// The two meshes have the same primitives and vertices.
void trw_add_to_deformation(trw_task *task, trw_deformation *deformation, const trw_mesh *old,
                            const trw_mesh *moved);
void trw_prepare_deformation(trw_deformation *deformation);
trw_vec3 trw_deform(const trw_deformation *deformation, trw_vec3 point);

#endif
