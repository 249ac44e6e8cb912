// Finds, for each face of an edited mesh, the face that it was.
//
// Faces are known by their positions. Where those have changed, they are known by their order,
// which Blender keeps; failing that, by their UVs, and then by their neighbours.

#ifndef TRW_FIT_MODEL_MATCH_FACES_H
#define TRW_FIT_MODEL_MATCH_FACES_H

#include "fit/model/flat_mesh.h"

typedef struct trw_face_matches {
    // For each corner of each edited face, the old corner, as 3 * face + k; or TRW_NONE.
    uint32_t *old_corners;
    // For each old face: the edited one, and another one on the same vertices; or TRW_NONE.
    uint32_t *new_faces;
    uint32_t *duplicates;
    // For each vertex, a number that those at the same place share, in either mesh.
    const uint32_t *old_places;
    const uint32_t *new_places;
    size_t place_count;
    // No face is new, and none is gone but those that editors drop: duplicates, lines, and all the
    // points.
    bool is_complete;
} trw_face_matches;

TRW_MUST_USE bool trw_match_faces(trw_task *task, const trw_flat_mesh *old,
                                  const trw_flat_mesh *edited, float tolerance,
                                  trw_face_matches *pairing);

static inline uint32_t trw_corner_vertex(const trw_flat_mesh *flat, size_t corner)
{
    return flat->faces.items[corner / 3].corners[corner % 3];
}

#endif
