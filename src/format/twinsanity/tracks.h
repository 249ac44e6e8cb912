// Crash Twinsanity: the block of keys that moves skeletons, faces, shaders and scenery alike.

#ifndef TRW_FORMAT_TWINSANITY_TRACKS_H
#define TRW_FORMAT_TWINSANITY_TRACKS_H

#include "asset/model.h"
#include "base/reader.h"

enum {
    TRW_TWIN_MAX_CHANNELS = 16,
    TRW_TWIN_FRAME_RATE = 25,
    TRW_TWIN_PRE_ROTATED = 1 << 12,
    TRW_TWIN_OWN_SCALE = 1 << 13, // it does not inherit its parent's
};

typedef struct trw_twin_block {
    trw_reader tracks;
    uint32_t track_count;
    uint32_t channel_count;
    uint32_t frame_count; // at most 1 if nothing moves
    uint32_t stored_frame_count;
    uint32_t constant_count;
    uint32_t frame_width; // in values
    size_t value_size;
    const uint8_t *constants;
    const uint8_t *frames;
    trw_bytes stored; // all of it
} trw_twin_block;

typedef struct trw_twin_track {
    uint16_t flags;
    uint16_t constant_mask;
    size_t value_size;
    size_t frame_size;
    const uint8_t *first_values[TRW_TWIN_MAX_CHANNELS];
} trw_twin_track;

// Values are 16-bit integers if `value_size` is 2, and floats if it is 4.
bool trw_twin_read_block(trw_reader *reader, size_t value_size, trw_twin_block *block);
// The block's next track. With a `channel_count` of 0 it has as many as its flags say.
TRW_MUST_USE bool trw_twin_read_track(trw_twin_block *block, unsigned channel_count,
                                      trw_twin_track *track);

// 0 for a channel that the track lacks.
float trw_twin_value(const trw_twin_track *track, unsigned channel, size_t frame);
// Three channels in a row.
trw_vec3 trw_twin_triple(const trw_twin_track *track, unsigned first_channel, size_t frame);

static inline bool trw_twin_triple_moves(const trw_twin_track *track, unsigned first_channel)
{
    return (track->constant_mask >> first_channel & 7) != 7;
}

TRW_MUST_USE const float *trw_twin_key_times(trw_task *task, size_t count, unsigned frame_rate);
// Appends a channel whose values, `width` floats a key, are the caller's to fill in.
TRW_MUST_USE void *trw_twin_add_channel(trw_task *task, trw_animation *animation,
                                        trw_channel channel, size_t width);
// Angles wrap between frames: this makes each step take the short way round.
void trw_twin_join_rotations(trw_vec4 *rotations, size_t count);

#endif
