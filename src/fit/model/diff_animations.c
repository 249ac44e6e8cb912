#include "fit/model/diff_animations.h"

#include <string.h>

#include "fit/model/fit_animation.h"
#include "fit/model/names.h"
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
    const trw_map *channels;    // of all the old animations, by key_of
    float size;
    uint32_t animation; // the old one
} differ;

static uint64_t key_of(uint32_t animation, uint32_t object, trw_property property)
{
    const uint32_t parts[] = {animation, object, property};
    return trw_hash(parts, sizeof parts);
}

static const trw_channel *old_channel(const differ *job, uint32_t object, trw_property property)
{
    size_t at = trw_map_get(job->channels, key_of(job->animation, object, property));
    return at == TRW_ABSENT
               ? NULL
               : &job->matches->old->animations.items[job->animation].channels.items[at];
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

// Blender may add the name of an object: "walk_Armature".
static uint32_t find_namesake(trw_task *task, const trw_name_index *names, const char *name)
{
    uint32_t found = trw_look_up_name(names, name);
    for (size_t length = TRW_MIN(strlen(name), 255); found == TRW_NONE && length-- > 0;) {
        if (name[length] == '_')
            found = trw_look_up_name(names, trw_copy_text(task, name, length));
    }
    return found;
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

static bool fit_animation(trw_task *task, const differ *job, const trw_animation *edited,
                          trw_animation *fitted)
{
    float length = trw_fitted_length(fitted, edited);
    trw_animation changed = {.name = fitted->name};
    for (size_t i = 0; i < edited->channels.count; i++) {
        trw_channel channel = edited->channels.items[i];
        const trw_joint_axes *axes = &job->axes[channel.object];
        if (!find_difference(job, &channel, &(float){0}))
            continue;
        size_t width = trw_channel_width(job->matches->edited, &channel);
        channel.object = job->matches->counterparts[channel.object];
        if (channel.object == TRW_NONE || trw_channel_width(job->matches->old, &channel) != width ||
            (channel.property != TRW_TRANSLATION && was_mirrored(job, channel.object)) ||
            !trw_fit_channel(task, axes, length, width, &channel) ||
            !trw_append(task, &changed.channels, channel))
            return false;
    }
    *fitted = changed;
    return true;
}

// How surely an animation is the old one, and not a copy such as "walk.001" or "walk_fast".
enum { UNSURE, SUFFIXED, EXACT };

static unsigned sureness_of(const trw_name_index *objects, const char *old, const char *name)
{
    size_t length = old ? strlen(old) : 0;
    if (!old || strcmp(old, name) == 0)
        return EXACT;
    bool names_object = strncmp(old, name, length) == 0 && name[length] == '_' &&
                        trw_look_up_name(objects, name + length + 1) != TRW_NONE;
    return names_object || trw_is_same_name(old, name) ? SUFFIXED : UNSURE;
}

// For each old animation, the edited one that alone has the best claim to be it, or TRW_NONE.
static uint32_t *find_successors(trw_task *task, const trw_model_edit *edit,
                                 const trw_name_index *names)
{
    uint32_t *successors = trw_new(task, uint32_t, edit->old.animations.count);
    unsigned *best = trw_new(task, unsigned, edit->old.animations.count);
    if (!successors || !best)
        return NULL;
    memset(successors, 0xFF, edit->old.animations.count * sizeof *successors);
    trw_name_index objects = {0};
    for (uint32_t i = 0; i < edit->edited.objects.count; i++)
        trw_index_name(task, &objects, edit->edited.objects.items[i].name, i);
    for (uint32_t i = 0; i < edit->edited.animations.count; i++) {
        const char *name = edit->edited.animations.items[i].name;
        uint32_t old = find_namesake(task, names, name);
        if (old == TRW_NONE)
            continue;
        unsigned sureness = sureness_of(&objects, edit->old.animations.items[old].name, name);
        if (sureness >= best[old]) {
            successors[old] = sureness > best[old] ? i : TRW_NONE;
            best[old] = sureness;
        }
    }
    return successors;
}

void trw_diff_animations(trw_task *task, trw_model_edit *edit, const trw_object_matches *matches)
{
    static const char *const properties[] = {"location", "rotation", "scale", "shape keys"};
    const trw_model *old = &edit->old;
    if (edit->edited.animations.count == 0)
        return;
    trw_task scratch = trw_task_begin(task);
    trw_name_index names = {0};
    trw_map channels = {0};
    for (uint32_t a = 0; a < old->animations.count; a++) {
        const trw_animation *animation = &old->animations.items[a];
        trw_index_name(&scratch, &names, animation->name, a);
        for (size_t i = 0; i < animation->channels.count; i++) {
            const trw_channel *channel = &animation->channels.items[i];
            trw_map_set(&scratch, &channels, key_of(a, channel->object, channel->property), i);
        }
    }
    differ job = {matches, &edit->fitted, find_axes(&scratch, matches, &edit->fitted), &channels,
                  .size = 0.01F};
    for (size_t i = 0; i < old->objects.count; i++)
        job.size = fmaxf(job.size, trw_largest_part(trw_origin_of(&matches->old_rest.worlds[i])));
    const uint32_t *successors = find_successors(&scratch, edit, &names);
    trw_animation *fitted =
        trw_copy(task, old->animations.items, old->animations.count * sizeof *fitted);
    edit->fitted.animations.items = fitted;
    edit->fitted.animations.capacity = old->animations.count;
    for (uint32_t i = 0; trw_ok(task) && trw_ok(&scratch) && i < edit->edited.animations.count;
         i++) {
        const trw_animation *animation = &edit->edited.animations.items[i];
        float time = 0;
        job.animation = find_namesake(&scratch, &names, animation->name);
        // Blender can merge what is playing, which is the first, under a name of its own.
        bool is_merged = job.animation == TRW_NONE && old->animations.count &&
                         strcmp(animation->name, "Animation") == 0;
        job.animation = is_merged ? 0 : job.animation;
        const trw_channel *changed = find_changed_channel(&job, animation, &time);
        bool is_successor = job.animation != TRW_NONE && successors[job.animation] == i;
        if (changed && !is_successor && !is_merged)
            trw_add_change(task, edit, TRW_ANIMATION_CHANGE, TRW_NONE, i,
                           "the animation \"%s\" is new or renamed", animation->name);
        else if (changed)
            trw_add_change(task, edit, TRW_ANIMATION_CHANGE, job.animation, i,
                           "the animation \"%s\" changes the %s of \"%s\" at %.2f seconds",
                           animation->name, properties[changed->property],
                           trw_object_name(&edit->edited, changed->object), (double)time);
        if (changed && is_successor && fit_animation(task, &job, animation, &fitted[job.animation]))
            trw_mark_fitted(task, edit);
    }
    trw_task_join(task, &scratch);
}
