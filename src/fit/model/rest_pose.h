// Where the objects of a model stand at rest, whatever pose its file shows.

#ifndef TRW_FIT_MODEL_REST_POSE_H
#define TRW_FIT_MODEL_REST_POSE_H

#include "asset/model.h"

typedef struct trw_rest_pose {
    trw_matrix *worlds;               // for each object: from its own space into the world
    trw_matrix *placements;           // the same for its mesh, which differs if that is skinned
    const trw_matrix **inverse_binds; // NULL for what is no joint
} trw_rest_pose;

trw_rest_pose trw_find_rest_pose(trw_task *task, const trw_model *model);

// `counterparts` has, for each edited object, the old one or TRW_NONE.
trw_rest_pose trw_find_edited_rest_pose(trw_task *task, const trw_model *old,
                                        const trw_model *edited, const uint32_t *counterparts,
                                        bool is_bound_in_world);

// False for TRW_NONE.
static inline bool trw_is_bone(const trw_model *model, const trw_rest_pose *rest, uint32_t object)
{
    return object != TRW_NONE &&
           (model->objects.items[object].is_bone || rest->inverse_binds[object]);
}

// The greatest difference between their axes, as a share of the longest.
float trw_axes_gap(const trw_matrix *a, const trw_matrix *b);

#endif
