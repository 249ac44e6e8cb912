#include "format/twinsanity/tracks_write.h"

#include "fit/model/fit_animation.h"
#include "format/twinsanity/fields.h"

#define SAME_ROTATION 5e-4F // between quaternions: less than a step of the game's angles
#define SAME_FLOAT 1e-6F    // of its size

enum { MAX_TRACKS = 127, MAX_CONSTANTS = 2047, MAX_FRAME_WIDTH = 1023 };

// ---- Values ----

trw_twin_new_track trw_twin_blank_track(unsigned channel_count)
{
    trw_twin_track none = {(uint16_t)(channel_count << 8),
                           .constant_mask = (uint16_t)((1U << channel_count) - 1)};
    return (trw_twin_new_track){none, .channel_count = channel_count};
}

float trw_twin_new_value(const trw_twin_new_track *track, unsigned channel, size_t frame)
{
    if (track->values[channel])
        return track->values[channel][frame];
    return track->old_frame_count
               ? trw_twin_value(&track->old, channel, TRW_MIN(frame, track->old_frame_count - 1))
               : 0;
}

trw_vec3 trw_twin_new_triple(const trw_twin_new_track *track, unsigned first_channel, size_t frame)
{
    return (trw_vec3){trw_twin_new_value(track, first_channel, frame),
                      trw_twin_new_value(track, first_channel + 1, frame),
                      trw_twin_new_value(track, first_channel + 2, frame)};
}

bool trw_twin_has_new_values(const trw_twin_new_track *track)
{
    for (unsigned i = 0; i < track->channel_count; i++) {
        if (track->values[i])
            return true;
    }
    return false;
}

bool trw_twin_set_values(trw_task *task, const trw_twin_new_block *block, trw_twin_new_track *track,
                         unsigned channel, float *values)
{
    bool is_whole = block->value_size == sizeof(int16_t);
    bool differs = false;
    for (size_t i = 0; values && i < block->frame_count; i++) {
        float value = values[i] = is_whole ? roundf(values[i]) : values[i];
        if (is_whole ? !(value >= INT16_MIN && value <= INT16_MAX) : !isfinite(value))
            return false;
        differs |=
            !(fabsf(value - trw_twin_new_value(track, channel, i)) <= SAME_FLOAT * fabsf(value));
    }
    if (differs)
        track->values[channel] = values;
    return trw_ok(task);
}

bool trw_twin_set_triples(trw_task *task, const trw_twin_new_block *block,
                          trw_twin_new_track *track, unsigned first_channel,
                          const trw_vec3 *triples)
{
    for (unsigned axis = 0; axis < 3; axis++) {
        float *values = trw_new(task, float, block->frame_count);
        for (size_t i = 0; values && i < block->frame_count; i++)
            values[i] = (const float[]){triples[i].x, triples[i].y, triples[i].z}[axis];
        if (!trw_twin_set_values(task, block, track, first_channel + axis, values))
            return false;
    }
    return true;
}

// ---- Angles ----

static float unwrap(float angle, float near)
{
    return angle - 2 * TRW_PI * roundf((angle - near) / (2 * TRW_PI));
}

// Two sets of angles give each rotation. The game blends angles, so it needs the nearer one.
static trw_vec3 angles_near(trw_vec4 rotation, trw_vec3 near)
{
    trw_matrix matrix = trw_matrix_from((trw_transform){.rotation = rotation, {1, 1, 1}});
    trw_vec3 a = trw_twin_angles_of(&matrix);
    trw_vec3 b = {unwrap(a.x + TRW_PI, near.x), unwrap(TRW_PI - a.y, near.y),
                  unwrap(a.z + TRW_PI, near.z)};
    a = (trw_vec3){unwrap(a.x, near.x), unwrap(a.y, near.y), unwrap(a.z, near.z)};
    return trw_length(trw_subtract(a, near)) <= trw_length(trw_subtract(b, near)) ? a : b;
}

static bool is_same_rotation(trw_vec4 a, trw_vec4 b)
{
    trw_vec4 gap = trw_blend4(a, 1, b, trw_dot4(a, b) < 0 ? 1 : -1);
    return trw_dot4(gap, gap) <= SAME_ROTATION * SAME_ROTATION;
}

// Whole turns that 16 bits cannot count are left out.
static float within_16_bits(float steps)
{
    return (int16_t)(uint16_t)lroundf(steps);
}

bool trw_twin_set_rotations(trw_task *task, const trw_twin_new_block *block,
                            trw_twin_new_track *track, unsigned first_channel,
                            const trw_vec4 *rotations, float full_turn)
{
    float step = 2 * TRW_PI / full_turn;
    trw_vec3 *stored = trw_new(task, trw_vec3, block->frame_count);
    trw_vec3 angles = trw_scale(trw_twin_new_triple(track, first_channel, 0), step);
    bool differs = false;
    for (size_t i = 0; stored && i < block->frame_count; i++) {
        trw_vec3 old = trw_scale(trw_twin_new_triple(track, first_channel, i), step);
        differs |= !is_same_rotation(rotations[i], trw_twin_rotation(old));
        angles = angles_near(rotations[i], angles);
        stored[i] = trw_scale(angles, 1 / step);
        if (block->value_size == sizeof(int16_t))
            stored[i] = (trw_vec3){within_16_bits(stored[i].x), within_16_bits(stored[i].y),
                                   within_16_bits(stored[i].z)};
    }
    return differs ? trw_twin_set_triples(task, block, track, first_channel, stored) : trw_ok(task);
}

// ---- Bytes ----

static void put_value(trw_buffer *out, const trw_twin_new_block *block, float value)
{
    if (block->value_size == sizeof(float))
        trw_put_f32(out, value);
    else
        trw_put_u16(out, (uint16_t)(int16_t)value);
}

// A channel that had a value for each frame keeps them.
static uint16_t find_constants(const trw_twin_new_block *block, const trw_twin_new_track *track)
{
    unsigned mask = track->old.constant_mask;
    for (unsigned channel = 0; channel < track->channel_count; channel++) {
        const float *values = track->values[channel];
        for (size_t i = 1; values && i < block->frame_count; i++)
            mask &= ~((unsigned)(values[i] != values[0]) << channel);
    }
    return (uint16_t)mask;
}

// Gives where the track's constants start. Tracks with the same ones share them.
static size_t add_constants(trw_buffer *all, const trw_twin_new_block *block,
                            const trw_twin_new_track *track, unsigned mask)
{
    size_t start = all->size;
    for (unsigned channel = 0; channel < track->channel_count; channel++) {
        if (mask >> channel & 1)
            put_value(all, block, trw_twin_new_value(track, channel, 0));
    }
    size_t size = all->size - start;
    for (size_t at = 0; size && at + size <= start; at += block->value_size) {
        if (memcmp(all->data + at, all->data + start, size) == 0) {
            all->size = start;
            return at / block->value_size;
        }
    }
    return start / block->value_size;
}

static unsigned count_moving(const trw_twin_new_track *track, unsigned mask)
{
    unsigned count = 0;
    for (unsigned channel = 0; channel < track->channel_count; channel++)
        count += !(mask >> channel & 1);
    return count;
}

static void put_frames(trw_buffer *out, const trw_twin_new_block *block, const uint16_t *masks)
{
    for (size_t frame = 0; frame < block->frame_count && trw_ok(out->task); frame++) {
        for (size_t t = 0; t < block->tracks.count; t++) {
            const trw_twin_new_track *track = &block->tracks.items[t];
            for (unsigned channel = 0; channel < track->channel_count; channel++) {
                if (!(masks[t] >> channel & 1))
                    put_value(out, block, trw_twin_new_value(track, channel, frame));
            }
        }
    }
}

void trw_twin_put_block(trw_buffer *out, const trw_twin_new_block *block)
{
    trw_task *task = out->task;
    size_t count = block->tracks.count;
    uint16_t *masks = trw_new(task, uint16_t, count);
    bool moves = false;
    for (size_t t = 0; masks && t < count; t++) {
        masks[t] = find_constants(block, &block->tracks.items[t]);
        moves |= count_moving(&block->tracks.items[t], masks[t]) > 0;
    }
    if (!masks)
        return;
    if (count && block->must_move && !moves)
        masks[0] &= (uint16_t)~1U;

    size_t header_at = out->size;
    trw_put_u32(out, 0);
    trw_put_u16(out, (uint16_t)block->frame_count);
    trw_buffer constants = {.task = task};
    size_t width = 0;
    for (size_t t = 0; t < count; t++) {
        const trw_twin_new_track *track = &block->tracks.items[t];
        unsigned moving = count_moving(track, masks[t]);
        trw_put_u16(out, (uint16_t)((track->old.flags & 0xFF00U) | moving << 4 |
                                    (track->channel_count - moving)));
        trw_put_u16(out, masks[t]);
        trw_put_u16(out, (uint16_t)add_constants(&constants, block, track, masks[t]));
        trw_put_u16(out, (uint16_t)width);
        width += moving;
    }
    size_t constant_count = constants.size / block->value_size;
    if (count > MAX_TRACKS || constant_count > MAX_CONSTANTS || width > MAX_FRAME_WIDTH ||
        block->frame_count > UINT16_MAX)
        trw_set_failure(task, TROWEL_REFUSED,
                        "it needs %zu tracks, %zu moving channels and %zu frames, and the game "
                        "takes %d, %d and %d",
                        count, width, block->frame_count, MAX_TRACKS, MAX_FRAME_WIDTH, UINT16_MAX);
    trw_patch_u32(
        out, header_at,
        (uint32_t)(count | block->channel_count << 7 | constant_count << 11 | width << 22));
    trw_put(out, constants.data, constants.size);
    put_frames(out, block, masks);
}
