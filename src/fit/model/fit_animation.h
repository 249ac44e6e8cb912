// Brings an edited animation into the old model's terms, and checks it once it is stored.
// Its keys are then at most TRW_LONGEST_FRAME apart.

#ifndef TRW_FIT_MODEL_FIT_ANIMATION_H
#define TRW_FIT_MODEL_FIT_ANIMATION_H

#include "fit/model/changes.h"

#define TRW_LONGEST_FRAME 0.1F // seconds: editors resample more finely than this

// An editor may give a joint other axes. These lead from its new ones to the old.
typedef struct trw_joint_axes {
    trw_matrix own, from_parent;
    trw_vec4 own_turn, parent_turn;
} trw_joint_axes;

// Two keys, and how far a time lies from the first to the second.
typedef struct trw_key_span {
    size_t from, to;
    float share;
} trw_key_span;

static inline trw_vec4 trw_blend4(trw_vec4 a, float of_a, trw_vec4 b, float of_b)
{
    return (trw_vec4){a.x * of_a + b.x * of_b, a.y * of_a + b.y * of_b, a.z * of_a + b.z * of_b,
                      a.w * of_a + b.w * of_b};
}

static inline float trw_dot4(trw_vec4 a, trw_vec4 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

// NULL if there is none.
const trw_channel *trw_find_channel(const trw_animation *animation, uint32_t object,
                                    trw_property property);
trw_key_span trw_span_at(const trw_channel *channel, float time);
// Of a translation, a rotation or a scale.
trw_vec4 trw_sample_channel(const trw_channel *channel, float time);
float trw_sample_weight(const trw_channel *channel, float time, size_t width, size_t shape);

// In seconds. A length that only resampling has changed is the old one.
float trw_edited_length(const trw_animation *old, const trw_animation *edited);
float trw_animation_length(const trw_animation *animation);

// Gives false if the old axes cannot express the channel, or the task has failed.
bool trw_fit_channel(trw_task *task, const trw_joint_axes *axes, float length, size_t width,
                     trw_channel *channel);

// Whether `stored` has the length and the channels that a change asks for. `objects` is from
// trw_find_stored_objects.
bool trw_holds_animation(trw_task *task, const trw_model_edit *edit, const trw_model_change *change,
                         const trw_model *stored, const uint32_t *objects);

#endif
