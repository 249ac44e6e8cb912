// Finds, for each object of an edited model that shows a mesh, the old object that it stands for.

#ifndef TRW_FIT_MODEL_MATCH_OBJECTS_H
#define TRW_FIT_MODEL_MATCH_OBJECTS_H

#include "asset/model.h"

typedef struct trw_object_match {
    uint32_t object; // in the old model; TRW_NONE for what shows no mesh
    bool is_extra;   // it is new, and joins that object's mesh
} trw_object_match;

typedef struct trw_cast {
    const trw_model *old;
    const trw_model *edited;
    const uint32_t *materials; // from trw_match_materials

    // The answer. A placement takes an object's mesh into the world, at rest.
    trw_matrix *old_placements;
    trw_matrix *new_placements;
    trw_object_match *roles;
} trw_cast;

TRW_MUST_USE bool trw_cast_objects(trw_task *task, trw_cast *cast);

bool trw_shows_mesh(const trw_model *model, size_t object);

static inline trw_vec3 trw_origin_of(const trw_matrix *matrix)
{
    return (trw_vec3){matrix->m[12], matrix->m[13], matrix->m[14]};
}

#endif
