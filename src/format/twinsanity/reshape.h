// Crash Twinsanity: brings an edited mesh into the parts of the item that it was made from.

#ifndef TRW_FORMAT_TWINSANITY_RESHAPE_H
#define TRW_FORMAT_TWINSANITY_RESHAPE_H

#include "format/twinsanity/geometry.h"
#include "format/twinsanity/material.h"

typedef struct trw_twin_reshaping {
    bool has_new_faces;
    bool may_drop_weights;
    const trw_twin_material_use *material_uses;
    const uint8_t *joint_numbers; // the game's, for the meshes' joints; NULL if they are the same
} trw_twin_reshaping;

// `old` has a primitive for each part. A part that changes loses its stored bytes, and has its
// vertices in drawing order. If only vertices change, it keeps its strips and so its size. A
// material that no part had gets a new one at the end, as `material_uses` has it.
TRW_MUST_USE bool trw_twin_reshape(trw_task *task, trw_twin_geometry *geometry, const trw_mesh *old,
                                   const trw_mesh *new, const trw_twin_reshaping *how);

#endif
