#include "format/platinum/mot_write.h"

#include "base/sort.h"
#include "fit/model/fit_animation.h"
#include "format/platinum/angles.h"
#include "format/platinum/animation.h"
#include "format/platinum/mot_add.h"
#include "format/platinum/mot_encode.h"

enum { AXES = 3, FRAME_COUNT_FIELD = 10, TRACKS_FIELD = 12, HEADER_SIZE = 44, END_ID = 0x7FFF };
enum { DATA_FIELD = 8 }; // of a track
#define LARGEST_VALUE 1e9F
#define LONGEST 1e6F // seconds: far more than a MOT holds

typedef struct motion_writer {
    trw_task *task;
    const trw_model *model;
    trw_motion motion;
    size_t frame_count;
    float *old[AXES], *now[AXES]; // of the channel in hand, at each frame
    TRW_LIST(trw_mot_track) tracks;
    trw_map replaced; // by key_of
} motion_writer;

// Rises in the order of the game's files.
static uint64_t key_of(const trw_mot_track *track)
{
    return (uint64_t)(track->bone_id - INT16_MIN) << 8 | trw_track_channel(track);
}

// ---- One channel ----

static void sample_old(const motion_writer *work, const trw_channel *channel, int16_t bone_id)
{
    trw_transform rest = work->model->objects.items[channel->object].transform;
    const trw_vec3 rests[] = {rest.translation, {0, 0, 0}, rest.scale};
    trw_vec3 at = rests[channel->property];
    trw_mot_track tracks[AXES] = {{.constant = at.x}, {.constant = at.y}, {.constant = at.z}};
    for (size_t i = 0; i < work->motion.tracks.count; i++) {
        const trw_mot_track *track = &work->motion.tracks.items[i];
        if (track->bone_id == bone_id && track->property == channel->property)
            tracks[track->axis] = *track;
    }
    for (size_t axis = 0; axis < AXES; axis++)
        trw_track_sample(&tracks[axis], work->frame_count, work->old[axis], 1);
}

static bool sample_new(const motion_writer *work, const trw_channel *channel)
{
    trw_vec3 at = {work->old[0][0], work->old[1][0], work->old[2][0]};
    for (size_t frame = 0; frame < work->frame_count; frame++) {
        // A step that is meant for this frame may lie a rounding error after it.
        float time = ((float)frame + (channel->is_stepped ? 0.01F : 0)) / TRW_MOT_RATE;
        trw_vec4 value = trw_sample_channel(channel, time);
        at = channel->property == TRW_ROTATION ? trw_angles_near(value, at)
                                               : (trw_vec3){value.x, value.y, value.z};
        if (!(trw_length(at) < LARGEST_VALUE))
            return trw_fail(work->task, TROWEL_REFUSED, "its keys are too large");
        work->now[0][frame] = at.x;
        work->now[1][frame] = at.y;
        work->now[2][frame] = at.z;
    }
    return true;
}

// An editor may have resampled it, so only its keys count. But three angles make sense only
// together.
static bool is_untouched(const motion_writer *work, const trw_channel *channel, size_t axis)
{
    const float *old = work->old[axis];
    bool is_rotation = channel->property == TRW_ROTATION;
    size_t last = work->frame_count - 1;
    for (size_t frame = 0; is_rotation && frame <= last; frame++) {
        if (!trw_is_same_track_value(old[frame], work->now[axis][frame]))
            return false;
    }
    for (size_t key = 0; !is_rotation && key < channel->key_count; key++) {
        float time = fminf(channel->times[key] * TRW_MOT_RATE, (float)last);
        size_t frame = (size_t)time;
        float rise = old[TRW_MIN(frame + 1, last)] - old[frame];
        if (!trw_is_same_track_value(old[frame] + rise * (time - (float)frame),
                                     channel->values[AXES * key + axis]))
            return false;
    }
    return true;
}

static void add_tracks(motion_writer *work, const trw_channel *channel, int16_t bone_id)
{
    sample_old(work, channel, bone_id);
    if (!sample_new(work, channel))
        return;
    for (size_t axis = 0; axis < AXES; axis++) {
        trw_mot_track track = {bone_id, channel->property, .axis = (uint8_t)axis};
        if (!is_untouched(work, channel, axis) &&
            trw_encode_track(work->task, work->now[axis], work->frame_count,
                             work->motion.file.big_endian, &track) &&
            trw_append(work->task, &work->tracks, track))
            trw_map_set(work->task, &work->replaced, key_of(&track), 0);
    }
}

// ---- The file ----

static int compare_tracks(const void *first, const void *second)
{
    const trw_mot_track *a = first;
    const trw_mot_track *b = second;
    if (key_of(a) != key_of(b))
        return key_of(a) < key_of(b) ? -1 : 1;
    return (a->record > b->record) - (a->record < b->record);
}

static void keep_tracks(motion_writer *work, const trw_mot_tracks *tracks)
{
    for (size_t i = 0; i < tracks->count; i++) {
        const trw_mot_track *track = &tracks->items[i];
        if (track->kind >= TRW_MOT_KINDS)
            trw_set_failure(work->task, TROWEL_REFUSED, "it has a track of the unknown kind %u",
                            track->kind);
        if (trw_map_get(&work->replaced, key_of(track)) == TRW_ABSENT)
            trw_append(work->task, &work->tracks, *track);
    }
}

static void put_record(trw_buffer *out, const trw_mot_track *track)
{
    if (track->record) {
        trw_put(out, track->record, TRW_MOT_TRACK_SIZE);
        return;
    }
    trw_put_u16(out, (uint16_t)track->bone_id);
    trw_put_u8(out, trw_track_channel(track));
    trw_put_u8(out, track->kind);
    trw_put_u16(out, track->count);
    trw_put_u16(out, 0);
    trw_put_f32(out, track->constant);
}

// A motion that moves no bone would belong to no model, so it gets a track that holds one still.
static void require_a_bone(motion_writer *work)
{
    const trw_rig *rig = work->model->origin;
    trw_mot_track still = {TRW_MOT_ROOT, .property = TRW_ROTATION};
    for (size_t i = 0; i < work->tracks.count; i++) {
        if (work->tracks.items[i].bone_id != TRW_MOT_ROOT)
            return;
    }
    still.bone_id = (int16_t)trw_map_get(&rig->bone_of_object, rig->joints[0]);
    if (still.bone_id != TRW_MOT_ROOT || work->tracks.count == 0)
        trw_append(work->task, &work->tracks, still);
}

// `new_name` is NULL for a motion that keeps its file.
static const trw_source *put_motion(motion_writer *work, const char *new_name)
{
    keep_tracks(work, &work->motion.tracks);
    keep_tracks(work, &work->motion.other_tracks);
    if (new_name)
        require_a_bone(work);
    trw_sort(work->tracks.items, work->tracks.count, sizeof *work->tracks.items, compare_tracks);
    trw_buffer out = {work->task, .big_endian = work->motion.file.big_endian};
    trw_put(&out, work->motion.file.data, HEADER_SIZE - (new_name ? TRW_MOT_NAME_SIZE : 0));
    if (new_name)
        trw_put(&out, new_name, TRW_MIN(strlen(new_name), TRW_MOT_NAME_SIZE - 1));
    trw_put_fill(&out, 0, HEADER_SIZE - out.size);
    trw_patch_u16(&out, FRAME_COUNT_FIELD, (uint16_t)work->frame_count);
    trw_patch_u32(&out, TRACKS_FIELD, HEADER_SIZE);
    trw_patch_u32(&out, TRACKS_FIELD + 4, (uint32_t)work->tracks.count);
    for (size_t i = 0; i < work->tracks.count; i++)
        put_record(&out, &work->tracks.items[i]);
    put_record(&out, &(trw_mot_track){.bone_id = END_ID});
    for (size_t i = 0; i < work->tracks.count && trw_ok(work->task); i++) {
        const trw_mot_track *track = &work->tracks.items[i];
        size_t record = HEADER_SIZE + i * TRW_MOT_TRACK_SIZE;
        if (track->kind == TRW_MOT_CONSTANT ||
            !trw_within_limit(work->task, TRW_LIMIT_UNPACKED, out.size))
            continue;
        trw_patch_u32(&out, record + DATA_FIELD, (uint32_t)(out.size - record));
        trw_put(&out, track->data.data, trw_track_size(track));
        trw_put_padding(&out, 4);
    }
    return trw_ok(work->task) ? trw_memory_source(work->task, trw_buffer_bytes(&out)) : NULL;
}

// In the model's byte order, with no frames and no tracks.
static const trw_source *empty_motion(trw_task *task, const trw_edit *edit)
{
    trw_buffer out = {task, .big_endian = ((const trw_rig *)edit->model.old.origin)->big_endian};
    trw_put(&out, "mot", 4);
    trw_put_u32(&out, TRW_MOT_VERSION);
    trw_put_u32(&out, 0);
    trw_put_u32(&out, HEADER_SIZE);
    trw_put_u32(&out, 0);
    trw_put(&out, (uint8_t[]){0, TRW_MOT_RATE, 0, 0}, 4);
    trw_put_fill(&out, 0, TRW_MOT_NAME_SIZE);
    return trw_ok(task) ? trw_memory_source(task, trw_buffer_bytes(&out)) : NULL;
}

static void add_channels(motion_writer *work, const trw_animation *changed, const trw_map *new_ids)
{
    const trw_rig *rig = work->model->origin;
    if (work->frame_count > UINT16_MAX)
        trw_set_failure(work->task, TROWEL_REFUSED, "it has %zu frames, and a MOT holds %d",
                        work->frame_count, UINT16_MAX);
    for (size_t axis = 0; axis < AXES; axis++) {
        work->old[axis] = trw_new(work->task, float, work->frame_count);
        work->now[axis] = trw_new(work->task, float, work->frame_count);
    }
    for (size_t i = 0; i < changed->channels.count && trw_ok(work->task); i++) {
        const trw_channel *channel = &changed->channels.items[i];
        size_t id = trw_map_get(&rig->bone_of_object, channel->object);
        id = id == TRW_ABSENT ? trw_map_get(new_ids, channel->object) : id;
        if (id == TRW_ABSENT)
            trw_set_failure(work->task, TROWEL_REFUSED,
                            "it moves the object \"%s\", and only bones can have keys; delete "
                            "those, or leave it out with --ignore animations",
                            work->model->objects.items[channel->object].name);
        else
            add_tracks(work, channel, (int16_t)id);
    }
}

// A copy starts from its original's file, and so keeps the tracks that the model does not show.
bool trw_write_motion(trw_task *task, trw_edit *edit, const trw_model_change *change,
                      const trw_map *new_ids)
{
    const trw_fitted_animation *fitted = change->animation;
    const char *name = fitted->changed.name;
    const trw_node *node =
        fitted->original == TRW_NONE
            ? NULL
            : trw_file_of_animation(&edit->model.old.animations.items[fitted->original]);
    bool is_new = change->index == TRW_NONE;
    trw_task scratch = trw_task_begin(task);
    motion_writer work = {
        &scratch, &edit->model.fitted,
        .frame_count = (size_t)(fminf(fmaxf(fitted->length, 0), LONGEST) * TRW_MOT_RATE + 1.5F)};
    const trw_source *source = node ? trw_node_bytes(&scratch, node) : empty_motion(&scratch, edit);
    if (source && trw_motion_read(&scratch, source, &work.motion))
        add_channels(&work, &fitted->changed, new_ids);
    bool differs = is_new || work.tracks.count || work.frame_count != work.motion.frame_count;
    const trw_source *bytes =
        source && trw_ok(&scratch) && differs ? put_motion(&work, is_new ? name : NULL) : NULL;
    if (bytes && is_new)
        trw_add_motion_file(task, edit, name, trw_keep_bytes(task, edit, bytes));
    else if (bytes)
        trw_splice(task, edit, node, 0, source->size, trw_keep_bytes(task, edit, bytes));
    trw_task_join(task, &scratch);
    return trw_prefix_failure(task, "the animation \"%s\"", name);
}
