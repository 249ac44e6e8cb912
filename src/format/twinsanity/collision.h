// Crash Twinsanity: what the player stands on. It is triangles, each with a type of surface, in a
// tree of boxes. In a model, each type is a mesh.

#ifndef TRW_FORMAT_TWINSANITY_COLLISION_H
#define TRW_FORMAT_TWINSANITY_COLLISION_H

#include "format/twinsanity/build.h"

typedef struct trw_twin_face {
    trw_vec3 corners[3];
    uint16_t surface;
} trw_twin_face;

typedef TRW_LIST(trw_twin_face) trw_twin_faces;

bool trw_twin_is_collision_mesh(trw_task *task, const trw_twin_item *item);
void trw_twin_add_collision(trw_twin_build *build, const trw_twin_item *item);

// Of a finished model that trw_twin_add_collision made, or of one that was fitted to that.
trw_twin_faces trw_twin_collision_faces(trw_task *task, const trw_model *model);
// New bytes for the item, with a tree of their own.
trw_bytes trw_twin_encode_collision(trw_task *task, const trw_twin_item *item,
                                    const trw_twin_faces *faces);

#endif
