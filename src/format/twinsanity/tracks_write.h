// Crash Twinsanity: a block of keys on its way to new bytes.

#ifndef TRW_FORMAT_TWINSANITY_TRACKS_WRITE_H
#define TRW_FORMAT_TWINSANITY_TRACKS_WRITE_H

#include "base/buffer.h"
#include "format/twinsanity/tracks.h"

typedef struct trw_twin_new_track {
    trw_twin_track old;     // its values hold on after its last frame
    size_t old_frame_count; // 0 if there was none
    unsigned channel_count;
    float *values[TRW_TWIN_MAX_CHANNELS]; // for each frame, as stored; NULL where the old ones stay
} trw_twin_new_track;

typedef struct trw_twin_new_block {
    size_t value_size;
    unsigned channel_count; // as its header has it
    size_t frame_count;
    bool must_move; // so that its length shows
    TRW_LIST(trw_twin_new_track) tracks;
} trw_twin_new_block;

// A track with no values yet.
trw_twin_new_track trw_twin_blank_track(unsigned channel_count);

float trw_twin_new_value(const trw_twin_new_track *track, unsigned channel, size_t frame);
trw_vec3 trw_twin_new_triple(const trw_twin_new_track *track, unsigned first_channel, size_t frame);
bool trw_twin_has_new_values(const trw_twin_new_track *track);

// These take a value for each of the block's frames, and leave a channel alone if it has those
// already. They give false if one is too large for the block, or on failure.
bool trw_twin_set_values(trw_task *task, const trw_twin_new_block *block, trw_twin_new_track *track,
                         unsigned channel, float *values);
bool trw_twin_set_triples(trw_task *task, const trw_twin_new_block *block,
                          trw_twin_new_track *track, unsigned first_channel,
                          const trw_vec3 *triples);
// From quaternions in glTF's space, as angles of which `full_turn` make a turn.
bool trw_twin_set_rotations(trw_task *task, const trw_twin_new_block *block,
                            trw_twin_new_track *track, unsigned first_channel,
                            const trw_vec4 *rotations, float full_turn);

// Refuses a block that its header cannot count.
void trw_twin_put_block(trw_buffer *out, const trw_twin_new_block *block);

#endif
