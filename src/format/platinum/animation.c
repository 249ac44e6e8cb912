#include "format/platinum/animation.h"

#include "asset/normalize.h"
#include "base/text.h"

enum { AXES = 3, PROPERTIES = 3, WIDEST = 4 };

// A fiftieth of a millimetre, or about a four-hundredth of a degree.
static const float TOLERANCE = 2e-5F;

typedef const trw_mot_track *axis_tracks[AXES];

typedef struct motion_file {
    const trw_rig *rig;
    const trw_node *node;
} motion_file;

// One motion, with room for one channel at every frame.
typedef struct workbench {
    const trw_rig *rig;
    axis_tracks *tracks; // for each channel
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

static size_t width_of(trw_property property)
{
    return property == TRW_ROTATION ? WIDEST : AXES;
}

// Channels are numbered by their object, and then their property.
static trw_channel resting_channel(const trw_rig *rig, size_t number)
{
    static const float start = 0;
    trw_channel channel = {(uint32_t)(number / PROPERTIES), number % PROPERTIES, .key_count = 1,
                           .times = &start};
    channel.values = rest_of(&rig->objects[channel.object].transform, channel.property);
    return channel;
}

// Those after which its value holds; 0 if it has no track.
static size_t count_frames(const workbench *bench, size_t number)
{
    size_t count = 0;
    for (size_t axis = 0; axis < AXES; axis++) {
        const trw_mot_track *track = bench->tracks[number][axis];
        size_t needed = track ? (size_t)trw_track_last_frame(track) + 1 : 0;
        count = TRW_MAX(count, TRW_MIN(needed, bench->frame_count));
    }
    return count;
}

// Gives whether it ever leaves its rest. An axis with no track keeps its rest value.
static bool sample_channel(trw_task *task, const workbench *bench, size_t number,
                           trw_channel *channel)
{
    *channel = resting_channel(bench->rig, number);
    const float *rest = channel->values;
    size_t count = count_frames(bench, number);
    if (count == 0)
        return false;
    for (size_t axis = 0; axis < AXES; axis++) {
        const trw_mot_track *track = bench->tracks[number][axis];
        trw_mot_track resting = {.constant = rest[axis]};
        trw_track_sample(track ? track : &resting, count, *bench->samples + axis, WIDEST);
    }
    if (channel->property == TRW_ROTATION)
        turn_into_quaternions(bench->samples, count);
    size_t width = width_of(channel->property);
    return keep_needed_keys(task, bench, count, width, channel) &&
           (channel->key_count > 1 || !is_near(channel->values, rest, width));
}

// An animation lasts until its last key, so one channel must reach the motion's last frame.
static void keep_length(trw_task *task, const trw_rig *rig, trw_animation *animation, float end)
{
    if (animation->channels.count == 0 &&
        !trw_append(task, &animation->channels, resting_channel(rig, 0)))
        return;
    for (size_t i = 0; i < animation->channels.count; i++) {
        const trw_channel *each = &animation->channels.items[i];
        if (each->times[each->key_count - 1] == end)
            return;
    }
    trw_channel *channel = animation->channels.items;
    size_t count = channel->key_count;
    size_t width = width_of(channel->property);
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

// False on failure, and if the motion has no track for the rig.
static bool set_up(trw_task *task, const trw_rig *rig, const trw_motion *motion, workbench *bench)
{
    size_t count = motion->frame_count;
    float *times = trw_new(task, float, count);
    *bench = (workbench){rig,
                         trw_new(task, axis_tracks, rig->object_count * PROPERTIES),
                         count,
                         times,
                         trw_allocate_raw(task, count * sizeof *bench->samples),
                         trw_new(task, uint32_t, count)};
    if (!bench->tracks || !times || !bench->samples || !bench->kept)
        return false;
    for (size_t i = 0; i < count; i++)
        times[i] = (float)i / TRW_MOT_RATE;
    bool has_tracks = false;
    for (size_t i = 0; i < motion->tracks.count; i++) {
        const trw_mot_track *track = &motion->tracks.items[i];
        size_t object = object_of(rig, track);
        if (object != TRW_ABSENT)
            bench->tracks[object * PROPERTIES + track->property][track->axis] = track;
        has_tracks |= object != TRW_ABSENT;
    }
    return has_tracks;
}

// Whatever one animation moves, the others hold at rest, since Blender would otherwise leave it as
// the animation before had it.
static void load(trw_task *task, trw_animation *animation)
{
    const motion_file *file = animation->origin;
    const trw_rig *rig = file->rig;
    size_t channel_count = rig->object_count * PROPERTIES;
    const trw_source *source = trw_node_bytes(task, file->node);
    bool *is_listed = trw_new(task, bool, channel_count);
    trw_motion motion;
    workbench bench;
    if (!source || !is_listed || !trw_motion_read(task, source, &motion) ||
        !set_up(task, rig, &motion, &bench))
        return;
    for (size_t i = 0; i < channel_count && trw_ok(task); i++) {
        trw_channel channel;
        is_listed[i] = rig->is_moved[i] && sample_channel(task, &bench, i, &channel);
        if (is_listed[i]) {
            trw_normalize_channel(&channel, width_of(channel.property));
            trw_append(task, &animation->channels, channel);
        }
    }
    is_listed[0] |= animation->channels.count == 0;
    keep_length(task, rig, animation, bench.times[bench.frame_count - 1]);
    for (size_t i = 0; i < channel_count; i++) {
        if (rig->is_moved[i] && !is_listed[i])
            trw_append(task, &animation->channels, resting_channel(rig, i));
    }
}

// Only what no earlier motion moves is sampled.
static void note_moved_channels(trw_task *task, trw_rig *rig, const workbench *bench)
{
    for (size_t i = 0; i < rig->object_count * PROPERTIES; i++) {
        for (size_t axis = 0; axis < AXES; axis++)
            rig->sample_count += bench->tracks[i][axis] ? bench->tracks[i][axis]->count : 0;
        rig->sample_count += count_frames(bench, i);
        if (!trw_within_limit(task, TRW_LIMIT_UNPACKED, rig->sample_count * sizeof *bench->samples))
            return;
        rig->is_moved[i] = rig->is_moved[i] || sample_channel(task, bench, i, &(trw_channel){0});
    }
}

bool trw_add_animation(trw_task *task, trw_rig *rig, const trw_node *file, const trw_motion *motion,
                       trw_model *model)
{
    if (!rig->is_moved)
        rig->is_moved = trw_new(task, bool, rig->object_count *PROPERTIES);
    trw_task scratch = trw_task_begin(task);
    workbench bench;
    bool has_tracks = rig->is_moved && set_up(&scratch, rig, motion, &bench);
    if (has_tracks)
        note_moved_channels(&scratch, rig, &bench);
    if (!trw_task_join(task, &scratch) || !has_tracks)
        return trw_ok(task);
    trw_animation animation = {trw_stem(task, trw_node_name(file)), .load = load};
    animation.origin = trw_copy(task, &(motion_file){rig, file}, sizeof(motion_file));
    return trw_append(task, &model->animations, animation);
}

const trw_node *trw_file_of_animation(const trw_animation *animation)
{
    return ((const motion_file *)animation->origin)->node;
}
