#include "fit/model/diff_animations.h"

#include <string.h>

#include "fit/model/fit_animation.h"
#include "fit/model/match_animations.h"
#include "fit/model/points.h"
#include "fit/model/refusal.h"

#define TOLERANCE 2e-3F       // of a quaternion, a scale or a weight
#define PLACE_TOLERANCE 1e-3F // of the model's size
#define TIME_TOLERANCE 1e-3F  // seconds: a key may fall on either side of a step

// ---- Sampling ----

static float number_at(const trw_channel *channel, trw_key_span keys, size_t width, size_t k)
{
    float from = channel->values[keys.from * width + k];
    return from + keys.share * (channel->values[keys.to * width + k] - from);
}

static trw_vec3 vector_at(const trw_channel *channel, float time)
{
    trw_key_span keys = trw_span_at(channel, time);
    return (trw_vec3){number_at(channel, keys, 3, 0), number_at(channel, keys, 3, 1),
                      number_at(channel, keys, 3, 2)};
}

static float rotation_gap(trw_vec4 a, trw_vec4 b)
{
    trw_vec4 difference = trw_blend4(a, 1, b, trw_dot4(a, b) < 0 ? 1 : -1);
    return sqrtf(trw_dot4(difference, difference));
}

// Blender blends along the chord and others along the arc; *slack bounds how far those differ.
static trw_vec4 rotation_at(const trw_channel *channel, float time, float *slack)
{
    trw_key_span keys = trw_span_at(channel, time);
    trw_vec4 from;
    trw_vec4 to;
    memcpy(&from, channel->values + 4 * keys.from, sizeof from);
    memcpy(&to, channel->values + 4 * keys.to, sizeof to);
    float chord = rotation_gap(from, to);
    *slack += chord * chord * chord / 32;
    return trw_quaternion_normalize(
        trw_blend4(from, 1 - keys.share, to, trw_dot4(from, to) < 0 ? -keys.share : keys.share));
}

// ---- One channel ----

typedef struct differ {
    const trw_object_matches *matches;
    const trw_model *fitted;    // whose bones may have moved
    const trw_joint_axes *axes; // for each edited object
    float size;

    // The old animation in hand, which may be empty
    trw_animation old;
    trw_map channels; // by key_of
} differ;

static uint64_t key_of(uint32_t object, trw_property property)
{
    return (uint64_t)object << 2 | property;
}

static const trw_channel *old_channel(const differ *job, uint32_t object, trw_property property)
{
    size_t at = trw_map_get(&job->channels, key_of(object, property));
    return at == TRW_ABSENT ? NULL : &job->old.channels.items[at];
}

// An object that is new, such as an armature, should stand still.
static trw_transform old_pose(const differ *job, uint32_t object, float time, float *slack)
{
    uint32_t old = job->matches->counterparts[object];
    if (old == TRW_NONE)
        return job->matches->edited->objects.items[object].transform;
    trw_transform pose = job->fitted->objects.items[old].transform;
    const trw_channel *translation = old_channel(job, old, TRW_TRANSLATION);
    const trw_channel *rotation = old_channel(job, old, TRW_ROTATION);
    const trw_channel *scale = old_channel(job, old, TRW_SCALE);
    if (translation)
        pose.translation = vector_at(translation, time);
    if (rotation)
        pose.rotation = rotation_at(rotation, time, slack);
    if (scale)
        pose.scale = vector_at(scale, time);
    return pose;
}

static bool has_old_weights(const differ *job, const trw_channel *channel, float time,
                            float old_time)
{
    uint32_t object = job->matches->counterparts[channel->object];
    const trw_channel *old = old_channel(job, object, TRW_MORPH_WEIGHTS);
    size_t width = trw_channel_width(job->matches->edited, channel);
    if (old && trw_channel_width(job->matches->old, old) != width)
        return false;
    for (size_t k = 0; k < width; k++) {
        float was = old ? number_at(old, trw_span_at(old, old_time), width, k) : 0;
        float now = number_at(channel, trw_span_at(channel, time), width, k);
        // Blender's sliders stop at 0 and 1.
        if (fabsf(now - was) > TOLERANCE && fabsf(now - fminf(fmaxf(was, 0), 1)) > TOLERANCE)
            return false;
    }
    return true;
}

static bool has_old_value(const differ *job, const trw_channel *channel, float time, float old_time)
{
    if (channel->property == TRW_MORPH_WEIGHTS)
        return has_old_weights(job, channel, time, old_time);
    const trw_joint_axes *to = &job->axes[channel->object];
    float slack = TOLERANCE;
    trw_transform pose = old_pose(job, channel->object, old_time, &slack);
    if (channel->property == TRW_ROTATION) {
        trw_vec4 was = trw_quaternion_multiply(
            to->parent_turn, trw_quaternion_multiply(pose.rotation, to->own_turn));
        float gap = rotation_gap(was, rotation_at(channel, time, &slack));
        // Editors go by way of a matrix, from which a flat or mirrored pose comes back turned.
        return gap <= slack || fminf(pose.scale.x, fminf(pose.scale.y, pose.scale.z)) < TOLERANCE;
    }
    trw_matrix was = trw_matrix_from(pose);
    was = trw_matrix_multiply(&was, &to->own);
    was = trw_matrix_multiply(&to->from_parent, &was);
    trw_vec3 now = vector_at(channel, time);
    if (channel->property == TRW_TRANSLATION)
        return trw_gap(now, trw_origin_of(&was)) <=
               PLACE_TOLERANCE * job->size + 1e-5F * trw_largest_part(now);
    const float scales[] = {now.x, now.y, now.z};
    for (size_t k = 0; k < 3; k++) {
        float length = trw_length((trw_vec3){was.m[4 * k], was.m[4 * k + 1], was.m[4 * k + 2]});
        if (fabsf(fabsf(scales[k]) - length) > TOLERANCE * (1 + length))
            return false;
    }
    return true;
}

static bool is_old_at(const differ *job, const trw_channel *channel, float time)
{
    return has_old_value(job, channel, time, time) ||
           has_old_value(job, channel, time, time - TIME_TOLERANCE) ||
           has_old_value(job, channel, time, time + TIME_TOLERANCE);
}

// Gives whether the channel has changed, and at what time.
static bool find_difference(const differ *job, const trw_channel *channel, float *time)
{
    for (size_t key = 0; key < channel->key_count; key++) {
        *time = channel->times[key];
        if (!is_old_at(job, channel, *time))
            return true;
        // Far-apart keys may be the old ones, with another kind of curve between them.
        float gap = key ? *time - channel->times[key - 1] : 0;
        *time -= gap / 4;
        if (gap > TRW_LONGEST_FRAME && !is_old_at(job, channel, *time))
            return true;
    }
    // It may have been cut short, or have lost keys.
    const trw_channel *old =
        old_channel(job, job->matches->counterparts[channel->object], channel->property);
    trw_channel linear = *channel;
    linear.is_stepped = false;
    for (size_t key = 0; old && key < old->key_count; key++) {
        *time = old->times[key];
        trw_key_span keys = trw_span_at(&linear, *time);
        if (fabsf(*time - channel->times[keys.from]) > TRW_LONGEST_FRAME &&
            fabsf(*time - channel->times[keys.to]) > TRW_LONGEST_FRAME &&
            !is_old_at(job, channel, *time))
            return true;
    }
    return false;
}

// ---- The whole ----

// NULL if there is none.
static const trw_channel *find_changed_channel(const differ *job, const trw_animation *animation,
                                               float *time)
{
    for (size_t i = 0; i < animation->channels.count; i++) {
        if (find_difference(job, &animation->channels.items[i], time))
            return &animation->channels.items[i];
    }
    return NULL;
}

static trw_matrix relative(const trw_matrix *base, const trw_matrix *other, trw_vec4 *turn)
{
    trw_matrix inverse;
    trw_transform parts = TRW_NO_TRANSFORM;
    trw_matrix result = trw_matrix_from(parts);
    if (trw_matrix_invert(base, &inverse)) {
        result = trw_matrix_multiply(&inverse, other);
        trw_matrix_split(&result, &parts);
    }
    *turn = parts.rotation;
    return result;
}

static trw_joint_axes *find_axes(trw_task *task, const trw_object_matches *matches,
                                 const trw_model *fitted)
{
    const trw_matrix world = trw_matrix_from(TRW_NO_TRANSFORM);
    const trw_matrix *olds = trw_find_rest_pose(task, fitted).worlds;
    const trw_matrix *news = matches->new_rest.worlds;
    trw_joint_axes *all = trw_new(task, trw_joint_axes, matches->edited->objects.count);
    for (size_t i = 0; olds && all && i < matches->edited->objects.count; i++) {
        trw_joint_axes *each = &all[i];
        *each =
            (trw_joint_axes){world, world, TRW_NO_TRANSFORM.rotation, TRW_NO_TRANSFORM.rotation};
        uint32_t old = matches->counterparts[i];
        if (old == TRW_NONE)
            continue;
        uint32_t parent = matches->edited->objects.items[i].parent;
        uint32_t old_parent = matches->old->objects.items[old].parent;
        each->own = relative(&olds[old], &news[i], &each->own_turn);
        each->from_parent =
            relative(parent == TRW_NONE ? &world : &news[parent],
                     old_parent == TRW_NONE ? &world : &olds[old_parent], &each->parent_turn);
    }
    return all;
}

// An editor may swap a mirrored pose's rotation and scale for others that amount to the same.
static bool was_mirrored(const differ *job, uint32_t object)
{
    const trw_channel *scale = old_channel(job, object, TRW_SCALE);
    for (size_t i = 0; scale && i < 3 * scale->key_count; i++) {
        if (scale->values[i] < -TOLERANCE)
            return true;
    }
    return false;
}

static bool fit_channels(trw_task *task, const differ *job, const trw_animation *edited,
                         trw_fitted_animation *fitted)
{
    for (size_t i = 0; i < edited->channels.count; i++) {
        trw_channel channel = edited->channels.items[i];
        const trw_joint_axes *axes = &job->axes[channel.object];
        if (!find_difference(job, &channel, &(float){0}))
            continue;
        size_t width = trw_channel_width(job->matches->edited, &channel);
        channel.object = job->matches->counterparts[channel.object];
        if (channel.object == TRW_NONE || trw_channel_width(job->matches->old, &channel) != width ||
            (channel.property != TRW_TRANSLATION && was_mirrored(job, channel.object)) ||
            !trw_fit_channel(task, axes, fitted->length, width, &channel) ||
            !trw_append(task, &fitted->changed.channels, channel))
            return false;
    }
    return true;
}

// Lets the writer store the change that was added last.
static void attach_animation(trw_task *task, trw_model_edit *edit, const differ *job,
                             const trw_animation *edited, trw_fitted_animation fitted)
{
    if (!trw_ok(task) || !fit_channels(task, job, edited, &fitted))
        return;
    trw_model_change *change = &edit->changes.items[trw_last(edit->changes)];
    change->animation = trw_copy(task, &fitted, sizeof fitted);
    trw_mark_fitted_for(task, edit, change->index == TRW_NONE ? TRW_NEW_ANIMATIONS : 0);
}

static void note_new_keys(trw_task *task, trw_model_edit *edit, uint32_t old, uint32_t index,
                          const trw_channel *changed, float time)
{
    static const char *const properties[] = {"location", "rotation", "scale", "shape keys"};
    trw_add_change(task, edit, TRW_ANIMATION_CHANGE, old, index,
                   "the animation \"%s\" changes the %s of \"%s\" at %.2f seconds",
                   edit->edited.animations.items[index].name, properties[changed->property],
                   trw_object_name(&edit->edited, changed->object), (double)time);
}

static void diff_animation(trw_task *task, trw_model_edit *edit, const differ *job, uint32_t index,
                           trw_animation_match match, const trw_animation *edited)
{
    float time = 0;
    const trw_channel *changed = find_changed_channel(job, edited, &time);
    float was = trw_animation_length(&job->old);
    float length =
        match.old == TRW_NONE ? trw_animation_length(edited) : trw_edited_length(&job->old, edited);
    bool is_new = match.naming == TRW_OTHER_NAME;
    if (edited->channels.count == 0 || (!changed && length == was && !is_new))
        return;
    if (!match.is_successor)
        trw_add_change(task, edit, TRW_ANIMATION_CHANGE, TRW_NONE, index,
                       "the animation \"%s\" is new or renamed", edited->name);
    else if (changed)
        note_new_keys(task, edit, match.old, index, changed, time);
    else
        trw_add_change(task, edit, TRW_ANIMATION_CHANGE, match.old, index,
                       "the animation \"%s\" lasts %.2f seconds, and not %.2f", edited->name,
                       (double)length, (double)was);
    attach_animation(
        task, edit, job, edited,
        (trw_fitted_animation){
            match.old, length, {.name = match.is_successor ? job->old.name : edited->name}});
}

// Blender can merge what is playing, which is the first, under a name of its own.
static void diff_merged(trw_task *task, trw_model_edit *edit, const differ *job, uint32_t index,
                        const trw_animation *edited)
{
    float time = 0;
    const trw_channel *changed = find_changed_channel(job, edited, &time);
    if (changed)
        note_new_keys(task, edit, 0, index, changed, time);
}

// A part that moves an object which the whole moves already is some other animation.
static bool join_part(trw_task *task, trw_animation *whole, const trw_animation *listed)
{
    trw_animation part = trw_load_animation(task, listed);
    trw_map known = {0};
    for (size_t i = 0; i < whole->channels.count; i++)
        trw_map_set(task, &known,
                    key_of(whole->channels.items[i].object, whole->channels.items[i].property), i);
    for (size_t i = 0; i < part.channels.count; i++) {
        const trw_channel *each = &part.channels.items[i];
        if (trw_map_get(&known, key_of(each->object, each->property)) != TRW_ABSENT)
            return false;
    }
    for (size_t i = 0; i < part.channels.count; i++)
        trw_append(task, &whole->channels, part.channels.items[i]);
    return true;
}

static void load_and_diff(trw_task *task, trw_model_edit *edit, differ job,
                          const trw_animation_match *claims, uint32_t index, bool *is_joined)
{
    trw_task scratch = trw_task_begin(task);
    trw_animation_match match = claims[index];
    const trw_animation *listed = edit->edited.animations.items;
    trw_animation edited = trw_load_animation(&scratch, &listed[index]);
    for (uint32_t part = match.is_successor ? match.next_part : TRW_NONE; part != TRW_NONE;
         part = claims[part].next_part)
        is_joined[part] = join_part(&scratch, &edited, &listed[part]);
    bool is_merged = match.old == TRW_NONE && edit->old.animations.count &&
                     strcmp(edited.name, "Animation") == 0;
    if (is_merged || match.old != TRW_NONE)
        job.old =
            trw_load_animation(&scratch, &edit->old.animations.items[is_merged ? 0 : match.old]);
    for (size_t i = 0; i < job.old.channels.count; i++) {
        const trw_channel *channel = &job.old.channels.items[i];
        trw_map_set(&scratch, &job.channels, key_of(channel->object, channel->property), i);
    }
    if (trw_ok(&scratch) && is_merged)
        diff_merged(task, edit, &job, index, &edited);
    else if (trw_ok(&scratch))
        diff_animation(task, edit, &job, index, match, &edited);
    trw_task_join(task, &scratch);
}

void trw_diff_animations(trw_task *task, trw_model_edit *edit, const trw_object_matches *matches)
{
    size_t count = edit->edited.animations.count;
    if (count == 0)
        return;
    trw_task scratch = trw_task_begin(task);
    differ job = {matches, &edit->fitted, find_axes(&scratch, matches, &edit->fitted),
                  .size = 0.01F};
    for (size_t i = 0; i < edit->old.objects.count; i++)
        job.size = fmaxf(job.size, trw_largest_part(trw_origin_of(&matches->old_rest.worlds[i])));
    const trw_animation_match *claims = trw_match_animations(&scratch, &edit->old, &edit->edited);
    bool *is_joined = trw_new(&scratch, bool, count);
    // The successors come first, and take in their parts.
    for (size_t turn = 0; claims && is_joined && turn < 2 * count && trw_ok(task); turn++) {
        uint32_t i = (uint32_t)(turn % count);
        if (claims[i].is_successor == (turn == i) && !is_joined[i])
            load_and_diff(task, edit, job, claims, i, is_joined);
    }
    trw_task_join(task, &scratch);
}
