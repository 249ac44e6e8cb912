// Edited channels are sampled at the animation's own frames. The others keep their values, and a
// block in which none changes keeps its bytes.

#include "format/twinsanity/animation_write.h"

#include "fit/model/fit_animation.h"
#include "fit/model/match_objects.h"
#include "format/twinsanity/animation.h"
#include "format/twinsanity/fields.h"
#include "format/twinsanity/tracks_write.h"

enum { HAS_JOINTS = 1, HAS_FACE = 2, LENGTH_SHIFT = 2, MAX_SHAPES = 15 };

typedef struct writer {
    trw_task *task;
    const trw_model *model; // the fitted one
    const trw_twin_skeleton *skeleton;
    const trw_animation *changed; // only the channels that differ
    unsigned frame_rate;
    size_t frame_count;
    bool has_new_length;
} writer;

static const trw_channel *changed_channel(const writer *work, size_t joint, trw_property property)
{
    return trw_find_channel(work->changed, work->skeleton->objects[joint], property);
}

static float time_of(const writer *work, size_t frame)
{
    return (float)frame / (float)work->frame_rate;
}

static trw_vec3 vector_at(const writer *work, const trw_channel *channel, size_t frame)
{
    trw_vec4 value = trw_sample_channel(channel, time_of(work, frame));
    return (trw_vec3){value.x, value.y, value.z};
}

static trw_vec3 times(trw_vec3 a, trw_vec3 b)
{
    return (trw_vec3){a.x * b.x, a.y * b.y, a.z * b.z};
}

// ---- A joint's track ----

static void set_triples(const writer *work, const trw_twin_new_block *block, size_t joint,
                        unsigned first_channel, const trw_vec3 *triples)
{
    if (triples && !trw_twin_set_triples(work->task, block, &block->tracks.items[joint],
                                         first_channel, triples))
        trw_set_failure(work->task, TROWEL_REFUSED, "the bone \"%s\" %s, which is the game's limit",
                        trw_object_name(work->model, work->skeleton->objects[joint]),
                        first_channel == TRW_TWIN_SCALE ? "is scaled 8 times or more"
                                                        : "gets 8 units from its parent or more");
}

// A track takes the place of the rest pose, so it must move with a joint that was moved there.
static void translate(const writer *work, const trw_twin_new_block *block, size_t joint)
{
    const trw_twin_new_track *track = &block->tracks.items[joint];
    const trw_channel *channel = changed_channel(work, joint, TRW_TRANSLATION);
    trw_vec3 shift = work->skeleton->new.joints[joint].rest.translation;
    if (track->old_frame_count)
        shift = trw_subtract(shift, work->skeleton->old.joints[joint].rest.translation);
    if (!channel && trw_same_point(shift, (trw_vec3){0}))
        return;
    trw_vec3 *places = trw_new(work->task, trw_vec3, block->frame_count);
    for (size_t i = 0; places && i < block->frame_count; i++) {
        trw_vec3 old = trw_twin_new_triple(track, TRW_TWIN_TRANSLATION, i);
        places[i] =
            trw_scale(trw_twin_mirror(channel ? vector_at(work, channel, i) : shift), TRW_TWIN_ONE);
        places[i] = channel ? places[i] : trw_add(places[i], old);
    }
    set_triples(work, block, joint, TRW_TWIN_TRANSLATION, places);
}

static void rotate(const writer *work, const trw_twin_new_block *block, size_t joint)
{
    trw_twin_new_track *track = &block->tracks.items[joint];
    const trw_twin_joint *own = &work->skeleton->new.joints[joint];
    const trw_channel *channel = changed_channel(work, joint, TRW_ROTATION);
    if (!channel && track->old_frame_count)
        return;
    trw_vec4 back = {-own->pre_rotation.x, -own->pre_rotation.y, -own->pre_rotation.z,
                     own->pre_rotation.w};
    trw_vec4 *turns = trw_new(work->task, trw_vec4, block->frame_count);
    for (size_t i = 0; turns && i < block->frame_count; i++) {
        turns[i] = channel ? trw_sample_channel(channel, time_of(work, i)) : own->rest.rotation;
        if (track->old.flags & TRW_TWIN_PRE_ROTATED)
            turns[i] = trw_quaternion_multiply(back, turns[i]);
    }
    if (turns)
        trw_twin_set_rotations(work->task, block, track, TRW_TWIN_ANGLES, turns, TRW_TWIN_ONE);
}

// The editor showed a joint that does not inherit scale with its parent's divided out. So what it
// showed is multiplied by what the parent has now.
static void scale(const writer *work, const trw_twin_new_block *block, size_t joint)
{
    static const trw_twin_new_track none = {0};
    const trw_twin_new_track *track = &block->tracks.items[joint];
    const trw_channel *channel = changed_channel(work, joint, TRW_SCALE);
    size_t above = work->skeleton->new.joints[joint].parent;
    const trw_twin_new_track *parent = track->old.flags & TRW_TWIN_OWN_SCALE && above < joint
                                           ? &block->tracks.items[above]
                                           : &none;
    if (!channel && track->old_frame_count && !trw_twin_has_new_values(parent))
        return;
    const trw_twin_new_track old_parent = {parent->old, .old_frame_count = parent->old_frame_count};
    trw_vec3 *scales = trw_new(work->task, trw_vec3, block->frame_count);
    for (size_t i = 0; scales && i < block->frame_count; i++) {
        trw_vec3 shown = TRW_NO_TRANSFORM.scale;
        if (channel)
            shown = vector_at(work, channel, i);
        else if (track->old_frame_count)
            shown = trw_twin_shown_scale(trw_twin_new_triple(track, TRW_TWIN_SCALE, i),
                                         trw_twin_new_triple(&old_parent, TRW_TWIN_SCALE, i));
        scales[i] =
            times(shown, trw_twin_scale_unit(trw_twin_new_triple(parent, TRW_TWIN_SCALE, i)));
    }
    set_triples(work, block, joint, TRW_TWIN_SCALE, scales);
}

// ---- The two blocks. Each gives false, and puts nothing, if it stays as it is. ----

static trw_twin_new_block start_block(const writer *work, const trw_twin_block *old,
                                      unsigned channel_count)
{
    return (trw_twin_new_block){sizeof(int16_t),
                                old->track_count ? old->channel_count : channel_count,
                                work->frame_count, .must_move = work->has_new_length};
}

static trw_twin_new_track next_track(trw_twin_block *old, unsigned channel_count)
{
    trw_twin_new_track track = {.old_frame_count = old->frame_count};
    if (!trw_twin_read_track(old, channel_count, &track.old))
        return trw_twin_blank_track(channel_count);
    track.channel_count = channel_count ? channel_count : track.old.flags >> 8 & 15U;
    return track;
}

static bool is_edited(const writer *work, size_t joint)
{
    return changed_channel(work, joint, TRW_TRANSLATION) ||
           changed_channel(work, joint, TRW_ROTATION) || changed_channel(work, joint, TRW_SCALE);
}

// Joints past the last track stay at rest, and tracks past the last joint stay unused.
static bool put_joints(const writer *work, trw_twin_block *old, trw_buffer *out)
{
    const trw_twin_skeleton *skeleton = work->skeleton;
    size_t old_count = old->frame_count ? old->track_count : 0;
    size_t tracked = TRW_MIN(old_count, skeleton->old.joint_count);
    trw_twin_new_block by_joint = start_block(work, old, TRW_TWIN_JOINT_CHANNELS);
    size_t count = old_count > tracked ? skeleton->new.joint_count : 0;
    for (size_t j = 0; j < skeleton->new.joint_count; j++) {
        trw_append(work->task, &by_joint.tracks,
                   j < tracked ? next_track(old, TRW_TWIN_JOINT_CHANNELS)
                               : trw_twin_blank_track(TRW_TWIN_JOINT_CHANNELS));
        if (j < tracked || is_edited(work, j))
            count = TRW_MAX(count, skeleton->numbers[j] + 1U);
    }
    trw_twin_new_block block = start_block(work, old, TRW_TWIN_JOINT_CHANNELS);
    bool has_changed = count && work->has_new_length;
    for (size_t place = 0; place < count && trw_ok(work->task); place++) {
        size_t joint = skeleton->order[place];
        translate(work, &by_joint, joint);
        rotate(work, &by_joint, joint);
        scale(work, &by_joint, joint);
        has_changed |= trw_twin_has_new_values(&by_joint.tracks.items[joint]);
        trw_append(work->task, &block.tracks, by_joint.tracks.items[joint]);
    }
    for (size_t i = tracked; has_changed && i < old_count; i++)
        trw_append(work->task, &block.tracks, next_track(old, TRW_TWIN_JOINT_CHANNELS));
    if (has_changed)
        trw_twin_put_block(out, &block);
    return has_changed;
}

static void set_weights(const writer *work, const trw_twin_new_block *block,
                        const trw_channel *channel)
{
    trw_twin_new_track *track = block->tracks.items;
    size_t width = trw_channel_width(work->model, channel);
    for (unsigned shape = 0; shape < width && trw_ok(work->task); shape++) {
        float *weights = trw_new(work->task, float, block->frame_count);
        bool is_used = false;
        for (size_t i = 0; weights && i < block->frame_count; i++) {
            weights[i] = TRW_TWIN_ONE * trw_sample_weight(channel, time_of(work, i), width, shape);
            is_used |= fabsf(weights[i]) >= 0.5F;
        }
        while (is_used && track->channel_count <= shape && shape < MAX_SHAPES)
            track->old.constant_mask |= (uint16_t)(1U << track->channel_count++);
        if (shape < track->channel_count
                ? !trw_twin_set_values(work->task, block, track, shape, weights)
                : is_used)
            trw_set_failure(work->task, TROWEL_REFUSED,
                            "the game animates only the first %d shape keys, and those below 8",
                            MAX_SHAPES);
    }
    track->old.flags = (uint16_t)((track->old.flags & 0xF0FFU) | track->channel_count << 8);
}

static bool put_face(const writer *work, trw_twin_block *old, trw_buffer *out)
{
    const trw_channel *channel = NULL;
    for (size_t i = 0; i < work->changed->channels.count; i++) {
        if (work->changed->channels.items[i].property == TRW_MORPH_WEIGHTS)
            channel = &work->changed->channels.items[i];
    }
    size_t old_count = old->frame_count ? old->track_count : 0;
    if (!channel && !(old_count && work->has_new_length))
        return false;
    trw_twin_new_block block = start_block(work, old, 0);
    for (size_t i = 0; i < TRW_MAX(old_count, 1); i++)
        trw_append(work->task, &block.tracks,
                   old_count ? next_track(old, 0) : trw_twin_blank_track(0));
    if (channel && trw_ok(work->task))
        set_weights(work, &block, channel);
    if (!trw_ok(work->task) ||
        !(trw_twin_has_new_values(block.tracks.items) || (old_count && work->has_new_length)))
        return false;
    block.channel_count = TRW_MAX(block.channel_count, block.tracks.items->channel_count);
    trw_twin_put_block(out, &block);
    return true;
}

// ---- The item ----

// `length` is in seconds, and negative if only the skeleton has changed. Empty if nothing changes.
static trw_buffer encode(writer *work, const trw_twin_item *item, float length)
{
    trw_buffer out = {.task = work->task};
    trw_reader bytes = trw_twin_load(work->task, item);
    trw_twin_animation old;
    if (!trw_twin_read_animation(&bytes, &old))
        return out;
    size_t old_count = TRW_MAX(old.joints.stored_frame_count, old.face.stored_frame_count);
    size_t shown_count = TRW_MAX(TRW_MAX(old.joints.frame_count, old.face.frame_count), 1);
    size_t wanted = length < 0 ? shown_count : (size_t)lroundf(length * (float)old.frame_rate) + 1;
    work->frame_rate = old.frame_rate;
    work->has_new_length = wanted != shown_count;
    work->frame_count = work->has_new_length ? wanted : TRW_MAX(old_count, 1);

    uint32_t header = old.header;
    if (work->frame_count != old_count)
        header = (header & ~((uint32_t)UINT16_MAX << LENGTH_SHIFT)) |
                 (uint32_t)(uint16_t)work->frame_count << LENGTH_SHIFT;
    trw_put_u32(&out, 0);
    unsigned changed = put_joints(work, &old.joints, &out) ? HAS_JOINTS : 0;
    if (!changed)
        trw_put(&out, old.joints.stored.data, old.joints.stored.size);
    if (put_face(work, &old.face, &out))
        changed |= HAS_FACE;
    else
        trw_put(&out, old.face.stored.data, old.face.stored.size);
    trw_put(&out, bytes.data + bytes.position, trw_reader_left(&bytes));
    trw_patch_u32(&out, 0, header | changed);
    out.size = changed ? out.size : 0;
    return out;
}

// NULL if no other character of the chunk plays it.
static const char *other_player(const trw_twin_draft *draft, const trw_twin_item *animation)
{
    const trw_file *file = draft->edit->file;
    for (size_t i = 0; i < file->entries.count; i++) {
        const trw_entry *entry = &file->entries.items[i];
        if (entry == draft->edit->entry || entry->kind != TROWEL_MODEL ||
            entry->id != TRW_TWIN_AS_CHARACTER)
            continue;
        const trw_twin_character *other = entry->data;
        for (size_t k = 0; k < other->animations.count; k++) {
            if (other->animations.items[k] == animation->id)
                return other->name;
        }
    }
    return NULL;
}

static bool store(trw_twin_draft *draft, const trw_twin_item *item, trw_bytes new,
                  bool has_new_skeleton)
{
    const char *other = other_player(draft, item);
    if (other && has_new_skeleton)
        return trw_fail(draft->task, TROWEL_REFUSED,
                        "it must change with the bones, but %s plays it too, on the old ones; "
                        "leave the bones alone, or pass --ignore bones",
                        other);
    if (other)
        trw_twin_add_note(draft,
                          trw_format_text(draft->task, "%s plays the same animation", other));
    trw_buffer *bytes = trw_twin_require_own(draft, item) ? trw_twin_bytes_of(draft, item) : NULL;
    if (bytes) {
        bytes->size = 0;
        trw_put(bytes, new.data, new.size);
    }
    return trw_ok(draft->task);
}

bool trw_twin_write_animations(trw_twin_draft *draft, const trw_twin_skeleton *skeleton)
{
    static const trw_animation no_channels = {0};
    trw_task *task = draft->task;
    const trw_model_edit *model = &draft->edit->model;
    bool has_new_skeleton = trw_twin_first_change(draft, TRW_BONE_CHANGE, TRW_NONE) != NULL;
    for (uint32_t i = 0; i < model->old.animations.count; i++) {
        const trw_model_change *change = trw_twin_first_change(draft, TRW_ANIMATION_CHANGE, i);
        if (!change && !has_new_skeleton)
            continue;
        const trw_twin_item *item = draft->build->animations.items[i];
        trw_task scratch = trw_task_begin(task);
        writer work = {&scratch, &model->fitted, skeleton,
                       .changed = change ? &change->animation->changed : &no_channels};
        trw_buffer new = encode(&work, item, change ? change->animation->length : -1);
        if (trw_ok(&scratch) && new.size)
            store(draft, item, trw_buffer_bytes(&new), has_new_skeleton);
        if (!trw_task_join(task, &scratch))
            return trw_prefix_failure(task, "the animation \"%s\"",
                                      model->old.animations.items[i].name);
    }
    return true;
}
