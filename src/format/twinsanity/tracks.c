#include "format/twinsanity/tracks.h"

#include <inttypes.h>

#include "format/twinsanity/fields.h"

enum { TRACK_SIZE = 8 };

bool trw_twin_read_block(trw_reader *reader, size_t value_size, trw_twin_block *block)
{
    size_t start = reader->position;
    uint32_t counts = trw_read_u32(reader, "track, constant and value counts");
    *block = (trw_twin_block){
        .track_count = counts & 0x7F,
        .channel_count = counts >> 7 & 15,
        .stored_frame_count = trw_read_u16(reader, "frame count"),
        .constant_count = counts >> 11 & 0x7FF,
        .frame_width = counts >> 22,
        .value_size = value_size,
    };
    // Where nothing moves, the file could claim any number for free.
    block->frame_count = TRW_MIN(block->stored_frame_count, block->frame_width ? UINT16_MAX : 1U);
    block->tracks = trw_read_part(reader, block->track_count * TRACK_SIZE, "tracks");
    block->constants = trw_read_array(reader, block->constant_count, value_size, "constants");
    block->frames =
        trw_read_array(reader, block->frame_count, block->frame_width * value_size, "frames");
    if (trw_reader_ok(reader))
        block->stored = (trw_bytes){reader->data + start, reader->position - start};
    return trw_reader_ok(reader);
}

bool trw_twin_read_track(trw_twin_block *block, unsigned channel_count, trw_twin_track *track)
{
    trw_reader *reader = &block->tracks;
    trw_reader_label(reader, "track", reader->position / TRACK_SIZE);
    *track = (trw_twin_track){.value_size = block->value_size,
                              .frame_size = block->frame_width * block->value_size};
    track->flags = trw_read_u16(reader, "flags");
    track->constant_mask = trw_read_u16(reader, "constant mask");
    uint32_t constant = trw_read_u16(reader, "first constant");
    uint32_t moving = trw_read_u16(reader, "first frame value");
    if (channel_count == 0)
        channel_count = track->flags >> 8 & 15U;
    for (unsigned i = 0; i < channel_count; i++) {
        bool is_constant = track->constant_mask >> i & 1;
        uint32_t index = is_constant ? constant++ : moving++;
        uint32_t count = is_constant ? block->constant_count : block->frame_width;
        if (!trw_require(reader, index < count, "channel %u is past the block's %" PRIu32 " %s", i,
                         count, is_constant ? "constants" : "values a frame"))
            return false;
        track->first_values[i] =
            (is_constant ? block->constants : block->frames) + index * block->value_size;
    }
    return trw_reader_ok(reader);
}

float trw_twin_value(const trw_twin_track *track, unsigned channel, size_t frame)
{
    const uint8_t *at = channel < TRW_TWIN_MAX_CHANNELS ? track->first_values[channel] : NULL;
    if (!at)
        return 0;
    if (!(track->constant_mask >> channel & 1))
        at += frame * track->frame_size;
    return track->value_size == sizeof(float) ? trw_twin_float_at(at)
                                              : (float)(int16_t)trw_le16(at);
}

trw_vec3 trw_twin_triple(const trw_twin_track *track, unsigned first_channel, size_t frame)
{
    return (trw_vec3){trw_twin_value(track, first_channel, frame),
                      trw_twin_value(track, first_channel + 1, frame),
                      trw_twin_value(track, first_channel + 2, frame)};
}

const float *trw_twin_key_times(trw_task *task, size_t count, unsigned frame_rate)
{
    float *times = trw_new(task, float, count);
    for (size_t i = 0; times && i < count; i++)
        times[i] = (float)i / (float)frame_rate;
    return times;
}

void *trw_twin_add_channel(trw_task *task, trw_animation *animation, trw_channel channel,
                           size_t width)
{
    channel.values = trw_new(task, float, trw_saturating_product(channel.key_count, width));
    return channel.values && trw_append(task, &animation->channels, channel) ? channel.values
                                                                             : NULL;
}

void trw_twin_join_rotations(trw_vec4 *rotations, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        trw_vec4 a = rotations[i - 1];
        trw_vec4 b = rotations[i];
        if (a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w < 0)
            rotations[i] = (trw_vec4){-b.x, -b.y, -b.z, -b.w};
    }
}
