#include "format/twinsanity/animation.h"

#include <inttypes.h>

#include "format/twinsanity/fields.h"

bool trw_twin_read_animation(trw_reader *reader, trw_twin_animation *animation)
{
    animation->header = trw_read_u32(reader, "flags, length and frame rate");
    unsigned frame_rate = animation->header >> 18 & 31;
    animation->frame_rate = frame_rate ? frame_rate : TRW_TWIN_FRAME_RATE;
    trw_twin_read_block(reader, sizeof(int16_t), &animation->joints);
    return trw_twin_read_block(reader, sizeof(int16_t), &animation->face);
}

trw_vec3 trw_twin_scale_unit(trw_vec3 parents)
{
    return (trw_vec3){parents.x == 0 ? TRW_TWIN_ONE : parents.x,
                      parents.y == 0 ? TRW_TWIN_ONE : parents.y,
                      parents.z == 0 ? TRW_TWIN_ONE : parents.z};
}

trw_vec3 trw_twin_shown_scale(trw_vec3 own, trw_vec3 parents)
{
    trw_vec3 unit = trw_twin_scale_unit(parents);
    return (trw_vec3){own.x / unit.x, own.y / unit.y, own.z / unit.z};
}

typedef struct animator {
    trw_task *task;
    trw_animation animation;
    size_t frame_count;
    const float *times;
} animator;

// A property that stands still gets a single key.
static void *add_keys(animator *work, uint32_t object, trw_property property, bool moves,
                      size_t *count)
{
    *count = moves ? work->frame_count : 1;
    trw_channel channel = {object, property, .key_count = *count, .times = work->times};
    return trw_twin_add_channel(work->task, &work->animation, channel,
                                property == TRW_ROTATION ? 4 : 3);
}

static void translate(animator *work, uint32_t object, const trw_twin_track *track)
{
    size_t count;
    trw_vec3 *keys = add_keys(work, object, TRW_TRANSLATION,
                              trw_twin_triple_moves(track, TRW_TWIN_TRANSLATION), &count);
    for (size_t i = 0; keys && i < count; i++)
        keys[i] = trw_twin_mirror(
            trw_scale(trw_twin_triple(track, TRW_TWIN_TRANSLATION, i), 1.0F / TRW_TWIN_ONE));
}

static void rotate(animator *work, uint32_t object, const trw_twin_track *track, trw_vec4 before)
{
    size_t count;
    trw_vec4 *keys =
        add_keys(work, object, TRW_ROTATION, trw_twin_triple_moves(track, TRW_TWIN_ANGLES), &count);
    if (!keys)
        return;
    for (size_t i = 0; i < count; i++) {
        keys[i] = trw_twin_rotation(
            trw_scale(trw_twin_triple(track, TRW_TWIN_ANGLES, i), 2 * TRW_PI / TRW_TWIN_ONE));
        if (track->flags & TRW_TWIN_PRE_ROTATED)
            keys[i] = trw_quaternion_multiply(before, keys[i]);
    }
    trw_twin_join_rotations(keys, count);
}

static void scale(animator *work, uint32_t object, const trw_twin_track *track,
                  const trw_twin_track *parent)
{
    if (!(track->flags & TRW_TWIN_OWN_SCALE))
        parent = NULL;
    bool moves = trw_twin_triple_moves(track, TRW_TWIN_SCALE) ||
                 (parent && trw_twin_triple_moves(parent, TRW_TWIN_SCALE));
    size_t count;
    trw_vec3 *keys = add_keys(work, object, TRW_SCALE, moves, &count);
    for (size_t i = 0; keys && i < count; i++) {
        trw_vec3 own = trw_twin_triple(track, TRW_TWIN_SCALE, i);
        trw_vec3 above = parent ? trw_twin_triple(parent, TRW_TWIN_SCALE, i) : (trw_vec3){0};
        keys[i] = trw_twin_shown_scale(own, above);
    }
}

static bool start(animator *work, const trw_twin_block *block, unsigned frame_rate)
{
    if (block->frame_count == 0 || block->track_count == 0)
        return false;
    if (block->frame_count != work->frame_count) {
        work->frame_count = block->frame_count;
        work->times = trw_twin_key_times(work->task, work->frame_count, frame_rate);
    }
    return trw_ok(work->task);
}

static void move_joints(animator *work, trw_twin_block *block, const trw_twin_ogi *ogi,
                        uint32_t first_joint)
{
    uint32_t count = TRW_MIN(block->track_count, ogi->joint_count);
    trw_twin_track *tracks = trw_new(work->task, trw_twin_track, count);
    for (uint32_t i = 0; tracks && i < count; i++) {
        const trw_twin_joint *joint = &ogi->joints[i];
        if (!trw_twin_read_track(block, TRW_TWIN_JOINT_CHANNELS, &tracks[i]))
            return;
        translate(work, first_joint + i, &tracks[i]);
        rotate(work, first_joint + i, &tracks[i], joint->pre_rotation);
        scale(work, first_joint + i, &tracks[i], joint->parent < i ? &tracks[joint->parent] : NULL);
    }
}

static void move_face(animator *work, trw_twin_block *block, uint32_t face, unsigned shape_count)
{
    trw_twin_track track;
    if (!trw_twin_read_track(block, 0, &track))
        return;
    trw_channel channel = {face, TRW_MORPH_WEIGHTS, .key_count = work->frame_count,
                           .times = work->times};
    float *weights = trw_twin_add_channel(work->task, &work->animation, channel, shape_count);
    for (size_t frame = 0; weights && frame < work->frame_count; frame++) {
        for (unsigned shape = 0; shape < shape_count; shape++)
            *weights++ = trw_twin_value(&track, shape, frame) / TRW_TWIN_ONE;
    }
}

void trw_twin_add_animation(trw_twin_build *build, const trw_twin_item *item,
                            const trw_twin_ogi *ogi, uint32_t first_joint, uint32_t face)
{
    trw_task *task = build->task;
    trw_model *model = build->model;
    trw_reader bytes = trw_twin_load(task, item);
    trw_twin_animation stored;
    trw_twin_read_animation(&bytes, &stored);

    animator work = {task,
                     .animation.name = trw_format_text(task, "animation_%04" PRIx32, item->id)};
    if (start(&work, &stored.joints, stored.frame_rate))
        move_joints(&work, &stored.joints, ogi, first_joint);
    unsigned shape_count =
        face == TRW_NONE ? 0 : model->meshes.items[model->objects.items[face].mesh].morph_count;
    if (shape_count > 0 && start(&work, &stored.face, stored.frame_rate))
        move_face(&work, &stored.face, face, shape_count);
    if (trw_twin_skip_if_broken(build, item) && trw_append(task, &build->animations, item))
        trw_append(task, &model->animations, work.animation);
}
