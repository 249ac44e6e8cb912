#include "format/platinum/animation.h"

enum { AXES = 3, PROPERTIES = 3, WIDEST = 4 };

// A fiftieth of a millimetre, or about a four-hundredth of a degree.
static const float TOLERANCE = 2e-5F;

typedef const trw_mot_track *axis_tracks[AXES];

// Room for one channel at every frame.
typedef struct workbench {
    size_t frame_count;
    const float *times; // of all the frames
    float (*samples)[WIDEST];
    uint32_t *kept;
} workbench;

static size_t object_of(const trw_rig *rig, const trw_mot_track *track)
{
    return trw_map_get(&rig->object_of_bone, (uint16_t)track->bone_id);
}

bool trw_motion_fits(const trw_rig *rig, const trw_motion *motion)
{
    for (size_t i = 0; i < motion->tracks.count; i++) {
        const trw_mot_track *track = &motion->tracks.items[i];
        if (track->bone_id != TRW_MOT_ROOT && object_of(rig, track) != TRW_ABSENT)
            return true;
    }
    return false;
}

static float *rest_of(trw_transform *transform, trw_property property)
{
    if (property == TRW_ROTATION)
        return &transform->rotation.x;
    return property == TRW_SCALE ? &transform->scale.x : &transform->translation.x;
}

static bool is_near(const float *a, const float *b, size_t width)
{
    for (size_t k = 0; k < width; k++) {
        if (!(fabsf(a[k] - b[k]) <= TOLERANCE))
            return false;
    }
    return true;
}

// Of the two quaternions for each rotation, takes the one nearer the frame before.
static void turn_into_quaternions(float (*samples)[WIDEST], size_t count)
{
    trw_vec4 before = TRW_NO_TRANSFORM.rotation;
    for (size_t i = 0; i < count; i++) {
        float *at = samples[i];
        trw_vec4 q = trw_quaternion_from_angles((trw_vec3){at[0], at[1], at[2]});
        if (q.x * before.x + q.y * before.y + q.z * before.z + q.w * before.w < 0)
            q = (trw_vec4){-q.x, -q.y, -q.z, -q.w};
        memcpy(at, &q, sizeof q);
        before = q;
    }
}

// The last frame to which a straight line from `start` passes near every sample between. Each
// sample narrows the slopes that the line may have.
static size_t end_of_line(const workbench *bench, size_t start, size_t count, size_t width)
{
    float least[WIDEST] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};
    float most[WIDEST] = {INFINITY, INFINITY, INFINITY, INFINITY};
    for (size_t end = start + 1; end < count; end++) {
        float per_frame = 1 / (float)(end - start);
        for (size_t k = 0; k < width; k++) {
            float slope = (bench->samples[end][k] - bench->samples[start][k]) * per_frame;
            if (end > start + 1 && !(slope >= least[k] && slope <= most[k]))
                return end - 1;
            least[k] = TRW_MAX(least[k], slope - TOLERANCE * per_frame);
            most[k] = TRW_MIN(most[k], slope + TOLERANCE * per_frame);
        }
    }
    return count - 1;
}

static bool keep_needed_keys(trw_task *task, const workbench *bench, size_t count, size_t width,
                             trw_channel *channel)
{
    size_t kept = 1;
    bench->kept[0] = 0;
    for (size_t frame = 0; frame + 1 < count;) {
        frame = end_of_line(bench, frame, count, width);
        bench->kept[kept++] = (uint32_t)frame;
    }
    // The last key holds by itself.
    if (kept > 1 &&
        is_near(bench->samples[bench->kept[kept - 2]], bench->samples[count - 1], width))
        kept--;
    bool has_gaps = bench->kept[kept - 1] != kept - 1;
    float *times = has_gaps ? trw_new(task, float, kept) : NULL;
    channel->key_count = kept;
    channel->times = has_gaps ? times : bench->times;
    channel->values = trw_new(task, float, kept *width);
    for (size_t i = 0; channel->values && i < kept; i++) {
        memcpy(channel->values + i * width, bench->samples[bench->kept[i]], width * sizeof(float));
        if (times)
            times[i] = bench->times[bench->kept[i]];
    }
    return trw_ok(task);
}

// An axis with no track keeps its rest value.
static void add_channel(trw_task *task, trw_rig *rig, const workbench *bench,
                        const axis_tracks tracks, trw_channel channel, trw_animation *animation)
{
    const float *rest =
        rest_of(&rig->model->objects.items[channel.object].transform, channel.property);
    size_t count = 1;
    for (size_t axis = 0; axis < AXES; axis++) {
        size_t needed = tracks[axis] ? (size_t)trw_track_last_frame(tracks[axis]) + 1 : 1;
        count = TRW_MAX(count, TRW_MIN(needed, bench->frame_count));
        rig->sample_count += tracks[axis] ? tracks[axis]->count : 0;
    }
    rig->sample_count += count;
    if (!trw_within_limit(task, TRW_LIMIT_UNPACKED, rig->sample_count * sizeof *bench->samples))
        return;
    for (size_t axis = 0; axis < AXES; axis++) {
        trw_mot_track resting = {.constant = rest[axis]};
        trw_track_sample(tracks[axis] ? tracks[axis] : &resting, count, *bench->samples + axis,
                         WIDEST);
    }
    if (channel.property == TRW_ROTATION)
        turn_into_quaternions(bench->samples, count);
    size_t width = trw_channel_width(rig->model, &channel);
    if (keep_needed_keys(task, bench, count, width, &channel) &&
        (channel.key_count > 1 || !is_near(channel.values, rest, width)))
        trw_append(task, &animation->channels, channel);
}

static trw_channel resting_channel(const trw_rig *rig, uint32_t object, trw_property property)
{
    static const float start = 0;
    return (trw_channel){object, property, .key_count = 1, .times = &start,
                         .values = rest_of(&rig->model->objects.items[object].transform, property)};
}

// An animation lasts until its last key, so one channel must reach the motion's last frame.
static void keep_length(trw_task *task, const trw_rig *rig, trw_animation *animation, float end)
{
    if (animation->channels.count == 0 &&
        !trw_append(task, &animation->channels, resting_channel(rig, 0, TRW_TRANSLATION)))
        return;
    for (size_t i = 0; i < animation->channels.count; i++) {
        const trw_channel *each = &animation->channels.items[i];
        if (each->times[each->key_count - 1] == end)
            return;
    }
    trw_channel *channel = animation->channels.items;
    size_t count = channel->key_count;
    size_t width = trw_channel_width(rig->model, channel);
    float *times = trw_new(task, float, count + 1);
    float *values = trw_new(task, float, (count + 1) * width);
    if (!times || !values)
        return;
    memcpy(times, channel->times, count * sizeof *times);
    times[count] = end;
    memcpy(values, channel->values, count * width * sizeof *values);
    memcpy(values + count * width, values + (count - 1) * width, width * sizeof *values);
    *channel = (trw_channel){channel->object, channel->property, false, count + 1, times, values};
}

bool trw_add_animation(trw_task *task, trw_rig *rig, const trw_motion *motion, const char *name)
{
    trw_task scratch = trw_task_begin(task);
    size_t frame_count = motion->frame_count;
    size_t channel_count = rig->model->objects.count * PROPERTIES;
    axis_tracks *tracks = trw_new(&scratch, axis_tracks, channel_count);
    float *times = trw_new(task, float, frame_count);
    workbench bench = {frame_count, times,
                       trw_allocate_raw(&scratch, frame_count * sizeof *bench.samples),
                       trw_new(&scratch, uint32_t, frame_count)};
    bool is_ready = tracks && times && bench.samples && bench.kept;
    bool has_tracks = false;
    for (size_t i = 0; is_ready && i < motion->tracks.count; i++) {
        const trw_mot_track *track = &motion->tracks.items[i];
        size_t object = object_of(rig, track);
        if (object != TRW_ABSENT)
            tracks[object * PROPERTIES + track->property][track->axis] = track;
        has_tracks |= object != TRW_ABSENT;
    }
    if (has_tracks) {
        for (size_t i = 0; i < frame_count; i++)
            times[i] = (float)i / TRW_MOT_RATE;
        trw_animation animation = {.name = name};
        for (size_t i = 0; i < channel_count && trw_ok(task); i++) {
            trw_channel channel = {.object = (uint32_t)(i / PROPERTIES),
                                   .property = i % PROPERTIES};
            if (tracks[i][0] || tracks[i][1] || tracks[i][2])
                add_channel(task, rig, &bench, tracks[i], channel, &animation);
        }
        keep_length(task, rig, &animation, times[frame_count - 1]);
        trw_append(task, &rig->model->animations, animation);
    }
    return trw_task_join(task, &scratch);
}

bool trw_finish_animations(trw_task *task, const trw_rig *rig)
{
    trw_animation *animations = rig->model->animations.items;
    size_t animation_count = rig->model->animations.count;
    size_t channel_count = rig->model->objects.count * PROPERTIES;
    // One more than the last animation that was seen to move it, or 0 if none does.
    size_t *mover = trw_new(task, size_t, channel_count);
    for (int pass = 0; mover && pass < 2; pass++) {
        for (size_t a = 0; a < animation_count; a++) {
            for (size_t c = 0; c < animations[a].channels.count; c++) {
                const trw_channel *channel = &animations[a].channels.items[c];
                mover[channel->object * PROPERTIES + channel->property] = a + 1;
            }
            for (size_t i = 0; pass == 1 && i < channel_count; i++) {
                if (mover[i] && mover[i] != a + 1)
                    trw_append(task, &animations[a].channels,
                               resting_channel(rig, (uint32_t)(i / PROPERTIES), i % PROPERTIES));
            }
        }
    }
    return trw_ok(task);
}
