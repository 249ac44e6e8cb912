// Finds, for each object of an edited model, the old object that it stands for.

#ifndef TRW_FIT_MODEL_MATCH_OBJECTS_H
#define TRW_FIT_MODEL_MATCH_OBJECTS_H

#include "fit/model/rest_pose.h"

typedef struct trw_object_match {
    uint32_t object; // in the old model; TRW_NONE for what shows no mesh
    bool is_extra;   // it is new, and joins that object's mesh
} trw_object_match;

typedef struct trw_object_matches {
    const trw_model *old;
    const trw_model *edited;
    const uint32_t *materials; // from trw_match_materials
    bool is_bound_in_world;    // see trw_gltf
    bool moves_bones;          // an old mesh on a bone then counts as placed where that has gone

    // The answer.
    trw_rest_pose old_rest, new_rest;
    trw_object_match *of_object; // for each edited object
    uint32_t
        *counterparts; // likewise, with bones and groups: the old one, or TRW_NONE if it is new
    bool *is_kept;     // for each old object: it is a counterpart
} trw_object_matches;

TRW_MUST_USE bool trw_match_objects(trw_task *task, trw_object_matches *matches);

bool trw_shows_mesh(const trw_model *model, size_t object);
const char *trw_object_name(const trw_model *model, size_t object); // never NULL

static inline trw_vec3 trw_origin_of(const trw_matrix *matrix)
{
    return (trw_vec3){matrix->m[12], matrix->m[13], matrix->m[14]};
}

#endif
