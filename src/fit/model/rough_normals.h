// Blender stores a normal by the faces around it, and makes one up where those do not serve. These
// find such places, as trw_face_matches numbers them.

#ifndef TRW_FIT_MODEL_ROUGH_NORMALS_H
#define TRW_FIT_MODEL_ROUGH_NORMALS_H

#include "fit/model/match_faces.h"

// A face has two corners there, which spoils all the faces around. NULL on failure.
TRW_MUST_USE bool *trw_find_pinches(trw_task *task, const trw_flat_mesh *old,
                                    const trw_face_matches *pairs);
void trw_mark_slivers_and_folds(const trw_flat_mesh *old, const trw_face_matches *pairs,
                                bool *marks);

#endif
