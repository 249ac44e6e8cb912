// The pieces are one animation in glTF, but each loops by itself in the game. So an edited piece
// ends where it comes to rest, after the pause that it had there before.

#include "format/twinsanity/pieces_write.h"

#include "fit/model/fit_animation.h"
#include "fit/model/match_objects.h"
#include "fit/model/points.h"
#include "format/twinsanity/fields.h"
#include "format/twinsanity/scenery.h"
#include "format/twinsanity/tracks_write.h"

#define STILL 1e-5F

enum { CHANNEL_COUNT = TRW_TWIN_PIECE_SHOWS + 1 };

static trw_vec4 sample(const trw_channel *channel, size_t frame)
{
    return trw_sample_channel(channel, (float)frame / TRW_TWIN_FRAME_RATE);
}

// A piece is hidden by a scale of 0, and cannot be scaled otherwise.
static bool set_visibility(trw_task *task, const trw_twin_new_block *block,
                           const trw_channel *channel)
{
    float *shows = trw_new(task, float, block->frame_count);
    bool differs = false;
    for (size_t i = 0; shows && i < block->frame_count; i++) {
        trw_vec4 scale = sample(channel, i);
        if (fabsf(scale.x - scale.y) + fabsf(scale.x - scale.z) > 0.01F || scale.x > 1.01F)
            return false;
        shows[i] = scale.x > 0.5F ? 1 : 0;
        differs |= (scale.x > 0.5F) !=
                   (trw_twin_new_value(block->tracks.items, TRW_TWIN_PIECE_SHOWS, i) > 0.5F);
    }
    return !differs ||
           trw_twin_set_values(task, block, block->tracks.items, TRW_TWIN_PIECE_SHOWS, shows);
}

static bool set_keys(trw_task *task, const trw_twin_new_block *block, const trw_channel *channel)
{
    trw_twin_new_track *track = block->tracks.items;
    if (channel->property == TRW_SCALE)
        return set_visibility(task, block, channel);
    trw_vec4 *keys = trw_new(task, trw_vec4, block->frame_count);
    trw_vec3 *places = trw_new(task, trw_vec3, block->frame_count);
    if (!keys || !places)
        return false;
    for (size_t i = 0; i < block->frame_count; i++) {
        keys[i] = sample(channel, i);
        places[i] = trw_twin_mirror((trw_vec3){keys[i].x, keys[i].y, keys[i].z});
    }
    return channel->property == TRW_ROTATION
               ? trw_twin_set_rotations(task, block, track, TRW_TWIN_PIECE_ANGLES, keys, 2 * TRW_PI)
               : trw_twin_set_triples(task, block, track, TRW_TWIN_PIECE_POSITION, places);
}

static size_t frames_until_still(const trw_twin_new_track *track, size_t count)
{
    for (; count > 1; count--) {
        for (unsigned channel = 0; channel < CHANNEL_COUNT; channel++) {
            float last = trw_twin_new_value(track, channel, count - 1);
            if (fabsf(last - trw_twin_new_value(track, channel, count - 2)) >
                STILL * (1 + fabsf(last)))
                return count;
        }
    }
    return count;
}

static void fit_length(trw_twin_new_block *block)
{
    const trw_twin_new_track *track = block->tracks.items;
    size_t old_count = track->old_frame_count;
    size_t pause =
        old_count - frames_until_still(
                        &(trw_twin_new_track){track->old, .old_frame_count = old_count}, old_count);
    size_t count = trw_twin_has_new_values(track)
                       ? frames_until_still(track, block->frame_count) + pause
                       : old_count;
    bool is_only_resampled = count + 1 >= old_count && count <= old_count + 1;
    block->frame_count = TRW_MIN(is_only_resampled ? old_count : count, block->frame_count);
}

// For each piece. One that never moved has no track.
static trw_twin_new_block *make_blocks(const trw_twin_draft *draft, const trw_twin_pieces *pieces,
                                       const trw_animation *changed, size_t frame_count)
{
    trw_task *task = draft->task;
    const trw_model *fitted = &draft->edit->model.fitted;
    trw_twin_new_block *blocks = trw_new(task, trw_twin_new_block, pieces->count);
    for (size_t i = 0; blocks && i < pieces->count; i++) {
        const trw_twin_piece *piece = &pieces->items[i];
        blocks[i] = (trw_twin_new_block){sizeof(float), piece->block.channel_count,
                                         .frame_count = frame_count};
        if (piece->frame_count && piece->block.track_count == 1)
            trw_append(task, &blocks[i].tracks,
                       (trw_twin_new_track){piece->track, piece->frame_count,
                                            .channel_count = CHANNEL_COUNT});
    }
    for (size_t i = 0; trw_ok(task) && i < changed->channels.count; i++) {
        const trw_channel *channel = &changed->channels.items[i];
        size_t piece = trw_map_get(&draft->build->piece_of_object, channel->object);
        if (piece >= pieces->count || !blocks[piece].tracks.count ||
            !set_keys(task, &blocks[piece], channel))
            trw_set_failure(task, TROWEL_REFUSED,
                            "\"%s\" has keys that the game cannot play: only the pieces below "
                            "moving_scenery can move and turn, and hide by a scale of 0",
                            trw_object_name(fitted, channel->object));
    }
    return trw_ok(task) ? blocks : NULL;
}

bool trw_twin_write_pieces(trw_twin_draft *draft)
{
    trw_task *task = draft->task;
    const trw_model_change *change = trw_twin_first_change(draft, TRW_ANIMATION_CHANGE, 0);
    if (!change)
        return trw_ok(task);
    trw_buffer *bytes =
        trw_twin_bytes_of(draft, trw_twin_item_in(draft->chunk, TRW_TWIN_MOVING_SCENERY, 0));
    trw_reader old = trw_reader_of(task, bytes ? trw_buffer_bytes(bytes) : (trw_bytes){0});
    trw_twin_pieces pieces = {0};
    size_t frame_count = (size_t)lroundf(change->animation->length * TRW_TWIN_FRAME_RATE) + 1;
    trw_twin_new_block *blocks =
        bytes && trw_twin_read_moving_scenery(&old, &pieces)
            ? make_blocks(draft, &pieces, &change->animation->changed, frame_count)
            : NULL;
    if (!blocks)
        return false;
    trw_twin_new_block *longest = NULL;
    for (trw_twin_new_block *each = blocks; each < blocks + pieces.count; each++) {
        if (each->tracks.count)
            fit_length(each);
        if (each->tracks.count && (!longest || each->frame_count > longest->frame_count))
            longest = each;
    }
    if (longest) {
        longest->frame_count = frame_count;
        longest->must_move = frame_count > 1;
    }

    trw_buffer out = {.task = task};
    const uint8_t *done = bytes->data;
    for (size_t i = 0; i < pieces.count; i++) {
        const trw_twin_piece *piece = &pieces.items[i];
        if (!blocks[i].tracks.count || (blocks[i].frame_count == piece->frame_count &&
                                        !trw_twin_has_new_values(blocks[i].tracks.items)))
            continue;
        const uint8_t *length_at = piece->block.stored.data - sizeof(uint32_t);
        trw_put(&out, done, (size_t)(length_at - done));
        trw_put_u32(&out, (uint32_t)(trw_le32(length_at) + blocks[i].frame_count -
                                     piece->block.stored_frame_count));
        trw_twin_put_block(&out, &blocks[i]);
        done = piece->block.stored.data + piece->block.stored.size;
    }
    trw_put(&out, done, (size_t)(bytes->data + bytes->size - done));
    *bytes = out;
    return trw_ok(task);
}
