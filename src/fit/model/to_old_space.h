// Carries an edited object's mesh over into the old model's space, materials and joints.

#ifndef TRW_FIT_MODEL_TO_OLD_SPACE_H
#define TRW_FIT_MODEL_TO_OLD_SPACE_H

#include "fit/model/flat_mesh.h"
#include "fit/model/match_objects.h"

// The matrix from the object's space to that of its match. False if the two are the same.
bool trw_find_movement(const trw_object_matches *matches, size_t object, trw_matrix *movement);

// Appends to the flat, which has the old mesh's morph count. `movement` may be NULL.
TRW_MUST_USE bool trw_to_old_space(trw_task *task, const trw_object_matches *matches, size_t object,
                                   const trw_matrix *movement, trw_flat_mesh *flat);

#endif
