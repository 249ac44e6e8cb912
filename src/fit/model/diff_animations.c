#include "fit/model/diff_animations.h"

#include <string.h>

#include "fit/model/names.h"
#include "fit/model/points.h"

#define TOLERANCE 2e-3F       // of a quaternion, a scale or a weight
#define PLACE_TOLERANCE 1e-3F // of the model's size
#define TIME_TOLERANCE 1e-3F  // seconds: a key may fall on either side of a step
#define LONGEST_FRAME 0.1F    // seconds: resampling cuts less than this off the end

// ---- Sampling ----

// Two keys, and how far a time lies from the first to the second.
typedef struct span {
    size_t from, to;
    float share;
} span;

static span span_at(const trw_channel *channel, float time)
{
    size_t low = 0;
    for (size_t high = channel->key_count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(channel->times[middle] <= time ? &low : &high) = middle;
    }
    if (channel->is_stepped || low + 1 == channel->key_count || time <= channel->times[low])
        return (span){low, low, 0};
    return (span){low, low + 1,
                  (time - channel->times[low]) / (channel->times[low + 1] - channel->times[low])};
}

static float number_at(const trw_channel *channel, span keys, size_t width, size_t k)
{
    float from = channel->values[keys.from * width + k];
    return from + keys.share * (channel->values[keys.to * width + k] - from);
}

static trw_vec3 vector_at(const trw_channel *channel, float time)
{
    span keys = span_at(channel, time);
    return (trw_vec3){number_at(channel, keys, 3, 0), number_at(channel, keys, 3, 1),
                      number_at(channel, keys, 3, 2)};
}

static trw_vec4 blend(trw_vec4 a, float of_a, trw_vec4 b, float of_b)
{
    return (trw_vec4){a.x * of_a + b.x * of_b, a.y * of_a + b.y * of_b, a.z * of_a + b.z * of_b,
                      a.w * of_a + b.w * of_b};
}

static float dot(trw_vec4 a, trw_vec4 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

static float rotation_gap(trw_vec4 a, trw_vec4 b)
{
    trw_vec4 difference = blend(a, 1, b, dot(a, b) < 0 ? 1 : -1);
    return sqrtf(dot(difference, difference));
}

// Blender blends along the chord and others along the arc; *slack bounds how far those differ.
static trw_vec4 rotation_at(const trw_channel *channel, float time, float *slack)
{
    span keys = span_at(channel, time);
    trw_vec4 from;
    trw_vec4 to;
    memcpy(&from, channel->values + 4 * keys.from, sizeof from);
    memcpy(&to, channel->values + 4 * keys.to, sizeof to);
    float chord = rotation_gap(from, to);
    *slack += chord * chord * chord / 32;
    return trw_quaternion_normalize(
        blend(from, 1 - keys.share, to, dot(from, to) < 0 ? -keys.share : keys.share));
}

// ---- One channel ----

// An editor may give a joint other axes. These lead from its new ones to the old.
typedef struct axes {
    trw_matrix own, from_parent;
    trw_vec4 own_turn, parent_turn;
} axes;

typedef struct differ {
    const trw_object_matches *matches;
    const axes *axes;        // for each edited object
    const trw_map *channels; // of all the old animations, by key_of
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
    trw_transform pose = job->matches->old->objects.items[old].transform;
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
        float was = old ? number_at(old, span_at(old, old_time), width, k) : 0;
        float now = number_at(channel, span_at(channel, time), width, k);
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
    const axes *to = &job->axes[channel->object];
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
    // It may have been cut short.
    const trw_channel *old =
        old_channel(job, job->matches->counterparts[channel->object], channel->property);
    float end = *time + LONGEST_FRAME;
    for (size_t key = 0; old && key < old->key_count; key++) {
        *time = old->times[key];
        if (*time > end && !is_old_at(job, channel, *time))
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

static axes *find_axes(trw_task *task, const trw_object_matches *matches)
{
    const trw_matrix world = trw_matrix_from(TRW_NO_TRANSFORM);
    const trw_matrix *olds = matches->old_rest.worlds;
    const trw_matrix *news = matches->new_rest.worlds;
    axes *all = trw_new(task, axes, matches->edited->objects.count);
    for (size_t i = 0; all && i < matches->edited->objects.count; i++) {
        axes *each = &all[i];
        *each = (axes){world, world, TRW_NO_TRANSFORM.rotation, TRW_NO_TRANSFORM.rotation};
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
    differ job = {matches, find_axes(&scratch, matches), &channels, .size = 0.01F};
    for (size_t i = 0; i < old->objects.count; i++)
        job.size = fmaxf(job.size, trw_largest_part(trw_origin_of(&matches->old_rest.worlds[i])));
    for (uint32_t i = 0; job.axes && i < edit->edited.animations.count; i++) {
        const trw_animation *animation = &edit->edited.animations.items[i];
        float time = 0;
        job.animation = find_namesake(&scratch, &names, animation->name);
        // Blender can merge what is playing, which is the first, under a name of its own.
        bool is_merged = job.animation == TRW_NONE && old->animations.count &&
                         strcmp(animation->name, "Animation") == 0;
        job.animation = is_merged ? 0 : job.animation;
        const trw_channel *changed = find_changed_channel(&job, animation, &time);
        if (changed && job.animation == TRW_NONE)
            trw_add_change(task, edit, TRW_ANIMATION_CHANGE, TRW_NONE, i,
                           "the animation \"%s\" is new or renamed", animation->name);
        else if (changed)
            trw_add_change(task, edit, TRW_ANIMATION_CHANGE, job.animation, i,
                           "the animation \"%s\" changes the %s of \"%s\" at %.2f seconds",
                           animation->name, properties[changed->property],
                           trw_object_name(&edit->edited, changed->object), (double)time);
    }
    trw_task_join(task, &scratch);
}
