// The edits to a scene whose models were each added by trw_scene_place: props, or scenery.

#ifndef TRW_FORMAT_PLATINUM_PLACED_MODELS_H
#define TRW_FORMAT_PLATINUM_PLACED_MODELS_H

#include "fit/model/changes.h"

typedef struct trw_placed_model {
    uint32_t object;
    const trw_model_change *change; // if it is moved or deleted
    TRW_LIST(const trw_model_change *) copies;
} trw_placed_model;

typedef TRW_LIST(trw_placed_model) trw_placed_models;

// Each of a model's meshes is an object, and it is refused unless they all say the same.
trw_placed_models trw_list_placed_models(trw_task *task, const trw_model_edit *edit);

static inline bool trw_is_deleted(const trw_placed_model *model)
{
    return model->change && model->change->edited_index == TRW_NONE;
}

// The `is_placed` hook of such a scene.
bool trw_is_always_placed(const trw_model *model, uint32_t object);

// `now`, but a number that has only been rounded keeps its bits.
trw_vec3 trw_unrounded(trw_vec3 old, trw_vec3 now);

#endif
