#include "fit/model/fit_animation.h"

#include <string.h>

#define TOLERANCE 2e-3F
#define SHORTEST_FRAME (1 / 60.0F) // seconds
#define LONGEST 3600.0F            // seconds

// ---- Sampling ----

trw_key_span trw_span_at(const trw_channel *channel, float time)
{
    size_t low = 0;
    for (size_t high = channel->key_count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(channel->times[middle] <= time ? &low : &high) = middle;
    }
    if (channel->is_stepped || low + 1 == channel->key_count || time <= channel->times[low])
        return (trw_key_span){low, low, 0};
    return (trw_key_span){low, low + 1,
                          (time - channel->times[low]) /
                              (channel->times[low + 1] - channel->times[low])};
}

static size_t width_of(const trw_channel *channel)
{
    return channel->property == TRW_ROTATION ? 4 : 3;
}

static trw_vec4 key_at(const trw_channel *channel, size_t key)
{
    trw_vec4 value = {0};
    memcpy(&value, channel->values + key * width_of(channel), width_of(channel) * sizeof(float));
    return value;
}

trw_vec4 trw_sample_channel(const trw_channel *channel, float time)
{
    trw_key_span keys = trw_span_at(channel, time);
    trw_vec4 from = key_at(channel, keys.from);
    trw_vec4 to = key_at(channel, keys.to);
    if (channel->property != TRW_ROTATION)
        return trw_blend4(from, 1 - keys.share, to, keys.share);
    float cosine = trw_dot4(from, to);
    double angle = acos(fmin(fabs((double)cosine), 1 - 1e-9));
    float of_from = (float)sin(angle * (double)(1 - keys.share));
    float of_to = (float)sin(angle * (double)keys.share);
    return trw_quaternion_normalize(trw_blend4(from, of_from, to, cosine < 0 ? -of_to : of_to));
}

float trw_sample_weight(const trw_channel *channel, float time, size_t width, size_t shape)
{
    trw_key_span keys = trw_span_at(channel, time);
    float from = channel->values[keys.from * width + shape];
    return from + keys.share * (channel->values[keys.to * width + shape] - from);
}

// ---- Length ----

float trw_animation_length(const trw_animation *animation)
{
    float length = 0;
    for (size_t i = 0; i < animation->channels.count; i++) {
        const trw_channel *channel = &animation->channels.items[i];
        length = fmaxf(length, channel->times[channel->key_count - 1]);
    }
    return length;
}

static float frame_of(const trw_animation *animation)
{
    float frame = TRW_LONGEST_FRAME;
    for (size_t i = 0; i < animation->channels.count; i++) {
        const trw_channel *channel = &animation->channels.items[i];
        for (size_t key = 1; key < channel->key_count; key++)
            frame = fminf(frame, channel->times[key] - channel->times[key - 1]);
    }
    return frame;
}

float trw_edited_length(const trw_animation *old, const trw_animation *edited)
{
    float frame = frame_of(edited);
    float was = trw_animation_length(old);
    float now = trw_animation_length(edited);
    bool lacks_channels = edited->channels.count < old->channels.count;
    // Blender rounds down to a frame, even from the 62.999996 that a float makes of 63.
    float rate = roundf(1 / frame);
    bool is_rounded = fabsf(now - was) < 0.99F * frame ||
                      fabsf(now * rate - floorf((float)((double)was * (double)rate))) < 0.01F;
    return is_rounded || (lacks_channels && now < was) ? was : now;
}

// ---- Axes ----

static trw_vec4 opposite(trw_vec4 turn)
{
    return (trw_vec4){-turn.x, -turn.y, -turn.z, turn.w};
}

static bool to_old_axes(const trw_joint_axes *axes, trw_property property, trw_vec4 *value)
{
    trw_vec3 vector = {value->x, value->y, value->z};
    trw_matrix back;
    if (property == TRW_ROTATION) {
        *value = trw_quaternion_multiply(opposite(axes->parent_turn),
                                         trw_quaternion_multiply(*value, opposite(axes->own_turn)));
        return true;
    }
    if (!trw_matrix_invert(&axes->from_parent, &back))
        return false;
    if (property == TRW_TRANSLATION) {
        vector = trw_matrix_apply(&back, vector);
        *value = (trw_vec4){vector.x, vector.y, vector.z, 0};
        return true;
    }
    float unit = trw_length((trw_vec3){back.m[0], back.m[1], back.m[2]}) /
                 trw_length((trw_vec3){axes->own.m[0], axes->own.m[1], axes->own.m[2]});
    trw_matrix turned =
        trw_matrix_from((trw_transform){.rotation = axes->own_turn, trw_scale(vector, unit)});
    back = trw_matrix_from((trw_transform){.rotation = opposite(axes->own_turn), {1, 1, 1}});
    trw_matrix scale = trw_matrix_multiply(&turned, &back);
    *value = (trw_vec4){scale.m[0], scale.m[5], scale.m[10], 0};
    return trw_length((trw_vec3){scale.m[1], scale.m[2], scale.m[6]}) <=
           TOLERANCE * trw_length(vector);
}

bool trw_fit_channel(trw_task *task, const trw_joint_axes *axes, float length, size_t width,
                     trw_channel *channel)
{
    if (!(length <= LONGEST))
        return false;
    TRW_LIST(float) times = {0};
    float next = 0;
    for (size_t key = 0; key <= channel->key_count && trw_ok(task); key++) {
        float time = key < channel->key_count ? channel->times[key] : INFINITY;
        while (next < time && next <= length && trw_append(task, &times, next))
            next += TRW_LONGEST_FRAME;
        if (time >= 0 && time <= length && trw_append(task, &times, time))
            next = time + TRW_LONGEST_FRAME;
    }
    float *values = trw_allocate(task, times.count, width * sizeof *values);
    for (size_t key = 0; values && key < times.count; key++) {
        if (channel->property == TRW_MORPH_WEIGHTS) {
            for (size_t k = 0; k < width; k++)
                values[key * width + k] = trw_sample_weight(channel, times.items[key], width, k);
            continue;
        }
        trw_vec4 value = trw_sample_channel(channel, times.items[key]);
        if (!to_old_axes(axes, channel->property, &value))
            return false;
        memcpy(values + key * width, &value, width * sizeof *values);
    }
    channel->key_count = times.count;
    channel->times = times.items;
    channel->values = values;
    return trw_ok(task);
}

// ---- Reading back ----

static float gap_between(trw_property property, trw_vec4 a, trw_vec4 b)
{
    trw_vec4 gap = trw_blend4(a, 1, b, property == TRW_ROTATION && trw_dot4(a, b) < 0 ? 1 : -1);
    return sqrtf(trw_dot4(gap, gap));
}

// A key may come to lie on a frame beside it.
static bool holds_channel(const trw_channel *wanted, const trw_channel *stored, float frame)
{
    trw_property property = wanted->property;
    for (size_t key = 0; key < wanted->key_count; key++) {
        float time = wanted->times[key];
        trw_vec4 value = key_at(wanted, key);
        float slack = TOLERANCE + 1e-5F * sqrtf(trw_dot4(value, value)) +
                      gap_between(property, value, trw_sample_channel(wanted, time - frame)) +
                      gap_between(property, value, trw_sample_channel(wanted, time + frame));
        if (!(gap_between(property, value, trw_sample_channel(stored, time)) <= slack))
            return false;
    }
    return true;
}

static bool holds_weights(const trw_channel *wanted, const trw_channel *stored, float frame,
                          size_t width)
{
    for (size_t i = 0; i < wanted->key_count * width; i++) {
        float time = wanted->times[i / width];
        float value = wanted->values[i];
        float slack = TOLERANCE +
                      fabsf(value - trw_sample_weight(wanted, time - frame, width, i % width)) +
                      fabsf(value - trw_sample_weight(wanted, time + frame, width, i % width));
        if (!(fabsf(value - trw_sample_weight(stored, time, width, i % width)) <= slack))
            return false;
    }
    return true;
}

const trw_channel *trw_find_channel(const trw_animation *animation, uint32_t object,
                                    trw_property property)
{
    for (size_t i = 0; i < animation->channels.count; i++) {
        const trw_channel *each = &animation->channels.items[i];
        if (each->object == object && each->property == property)
            return each;
    }
    return NULL;
}

static bool holds_all(const trw_model_edit *edit, const trw_fitted_animation *fitted,
                      const trw_model *stored, const trw_animation *found, const uint32_t *objects)
{
    const trw_animation *wanted = &fitted->changed;
    float length = fitted->length;
    float frame = fmaxf(frame_of(found), SHORTEST_FRAME);
    for (size_t i = 0; i < wanted->channels.count; i++) {
        const trw_channel *channel = &wanted->channels.items[i];
        uint32_t object = objects[channel->object];
        if (object == TRW_NONE)
            return false;
        const trw_channel *back = trw_find_channel(found, object, channel->property);
        if (channel->property == TRW_MORPH_WEIGHTS) {
            size_t width = trw_channel_width(&edit->old, channel);
            if (!back || trw_channel_width(stored, back) != width ||
                !holds_weights(channel, back, frame, width))
                return false;
            continue;
        }
        trw_transform rest = stored->objects.items[object].transform;
        float *rests[] = {&rest.translation.x, &rest.rotation.x, &rest.scale.x};
        trw_channel still = {.property = channel->property,
                             .key_count = 1,
                             .times = &length,
                             .values = rests[channel->property]};
        if (!holds_channel(channel, back ? back : &still, frame))
            return false;
    }
    return fabsf(trw_animation_length(found) - length) <= frame;
}

// Others may have been added or removed before it.
static const trw_animation *find_stored(const trw_model *stored, const char *name, size_t index)
{
    size_t count = stored->animations.count;
    for (size_t i = 0; i < count; i++) {
        const trw_animation *each = &stored->animations.items[(index % count + i) % count];
        if (!name || (each->name && strcmp(each->name, name) == 0))
            return each;
    }
    return NULL;
}

bool trw_holds_animation(trw_task *task, const trw_model_edit *edit, const trw_model_change *change,
                         const trw_model *stored, const uint32_t *objects)
{
    const trw_animation *listed =
        find_stored(stored, change->animation->changed.name, change->index);
    if (!listed)
        return false;
    trw_task scratch = trw_task_begin(task);
    trw_animation found = trw_load_animation(&scratch, listed);
    bool holds = holds_all(edit, change->animation, stored, &found, objects);
    return trw_task_join(task, &scratch) && holds;
}
