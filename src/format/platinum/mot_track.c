// Reading and sampling the nine kinds of MOT track.

#include <inttypes.h>

#include "format/platinum/mot.h"

enum { FIRST_SCALE_CHANNEL = 7, CHANNEL_FIELD = 2 };
enum { FIRST_CURVE = 4, WIDE_FRAMES = 8 };

const trw_mot_layout trw_mot_layouts[TRW_MOT_KINDS] = {
    {0, 0, 0}, {0, 0, 4}, {4, 0, 2}, {2, 0, 1}, {0, 4, 4},
    {4, 2, 2}, {2, 1, 1}, {2, 1, 1}, {2, 2, 1},
};

static size_t numbers_of(const trw_mot_track *track)
{
    return track->kind >= FIRST_CURVE ? TRW_MOT_KEY_NUMBERS : 1;
}

static size_t ranges_size(const trw_mot_track *track)
{
    return 2 * numbers_of(track) * trw_mot_layouts[track->kind].range_size;
}

static size_t item_size(const trw_mot_track *track)
{
    return trw_mot_layouts[track->kind].frame_size +
           numbers_of(track) * trw_mot_layouts[track->kind].number_size;
}

size_t trw_track_size(const trw_mot_track *track)
{
    return ranges_size(track) + track->count * item_size(track);
}

uint8_t trw_track_channel(const trw_mot_track *track)
{
    if (track->record)
        return track->record[CHANNEL_FIELD];
    return (uint8_t)(track->axis +
                     (track->property == TRW_SCALE ? FIRST_SCALE_CHANNEL : 3 * track->property));
}

// ---- Reading ----

static void read_track(trw_motion *motion, trw_reader *table)
{
    uint64_t start = trw_reader_offset(table) - motion->file.base;
    const uint8_t *record = motion->file.data + start;
    trw_mot_track track = {.bone_id = trw_read_s16(table, "bone id")};
    unsigned channel = trw_read_u8(table, "channel");
    track.kind = trw_read_u8(table, "kind");
    bool is_transform = channel < 6 || (channel >= FIRST_SCALE_CHANNEL && channel < 10);
    bool is_known = track.kind < TRW_MOT_KINDS;
    if (!trw_require(table, is_known || !is_transform, "%u is no known kind", track.kind))
        return;
    track.count = trw_read_u16(table, "count");
    trw_read_s16(table, "reserved");
    if (track.kind == TRW_MOT_CONSTANT || !is_known) {
        track.constant = trw_read_f32(table, "value");
    } else {
        trw_reader file = motion->file;
        trw_reader_label(&file, table->record, table->record_number);
        start += trw_read_u32(table, "offset of the data");
        track.data = trw_reader_from(&file, start, "data");
        trw_read_array(&track.data, ranges_size(&track), 1, "ranges");
        trw_read_array(&track.data, track.count, item_size(&track), "values");
    }
    channel -= channel >= FIRST_SCALE_CHANNEL;
    track.property = (trw_property)(channel / 3);
    track.axis = (uint8_t)(channel % 3);
    track.record = record;
    bool moves = is_transform && (track.kind == TRW_MOT_CONSTANT || track.count > 0);
    trw_mot_tracks *list = moves ? &motion->tracks : &motion->other_tracks;
    trw_append(table->task, list, track);
}

bool trw_motion_read(trw_task *task, const trw_source *source, trw_motion *motion)
{
    *motion = (trw_motion){.file = trw_reader_load_all(task, source)};
    motion->file.big_endian =
        motion->file.size >= 8 && trw_be32(motion->file.data + 4) == TRW_MOT_VERSION;
    trw_reader header = motion->file;
    trw_read_magic(&header, "mot\0", 4);
    if (trw_read_u32(&header, "version") != TRW_MOT_VERSION)
        return trw_fail(task, TROWEL_UNSUPPORTED,
                        "this MOT lacks the version 0x20120405, as the first Bayonetta's do");
    trw_read_u16(&header, "flags");
    uint16_t frame_count = trw_read_u16(&header, "frame count");
    motion->frame_count = TRW_MAX(frame_count, 1);
    uint32_t tracks_at = trw_read_u32(&header, "offset of the tracks");
    uint32_t count = trw_read_u32(&header, "track count");
    trw_read_array(&header, 4, 1, "rate");
    trw_read_text(&header, TRW_MOT_NAME_SIZE, "name");
    trw_reader table =
        trw_reader_table(&motion->file, tracks_at, count, TRW_MOT_TRACK_SIZE, "tracks");
    for (uint32_t i = 0; i < count && trw_ok(task); i++) {
        trw_reader_label(&table, "track", i);
        read_track(motion, &table);
    }
    return trw_ok(task);
}

// ---- Sampling ----

typedef struct key {
    uint32_t frame;
    float numbers[TRW_MOT_KEY_NUMBERS];
} key;

float trw_short_float(uint32_t word)
{
    int exponent = (int)(word >> 9 & 63);
    float fraction = (float)(word & 511) / 512;
    float size = exponent ? ldexpf(1 + fraction, exponent - 47) : ldexpf(fraction, -46);
    return word >> 15 ? -size : size;
}

static uint32_t number_at(const trw_mot_track *track, size_t offset, size_t size)
{
    return (uint32_t)trw_number_at(track->data.data + offset, size, track->data.big_endian);
}

static uint32_t frame_of(const trw_mot_track *track, size_t index, uint32_t previous)
{
    size_t at = ranges_size(track) + index * item_size(track);
    if (track->kind < FIRST_CURVE)
        return (uint32_t)index;
    if (track->kind == WIDE_FRAMES) // big-endian on PC too
        return trw_be16(track->data.data + at);
    uint32_t frame = number_at(track, at, TRW_MIN(trw_mot_layouts[track->kind].frame_size, 2));
    return track->kind == TRW_MOT_RELATIVE_FRAMES ? previous + frame : frame;
}

static key key_at(const trw_mot_track *track, const float *ranges, size_t index, uint32_t previous)
{
    trw_mot_layout layout = trw_mot_layouts[track->kind];
    key read = {.frame = frame_of(track, index, previous)};
    size_t at = ranges_size(track) + index * item_size(track) + layout.frame_size;
    for (size_t i = 0; i < numbers_of(track); i++, at += layout.number_size) {
        uint32_t stored = number_at(track, at, layout.number_size);
        read.numbers[i] = layout.range_size ? ranges[2 * i] + ranges[2 * i + 1] * (float)stored
                                            : trw_float_from_bits(stored);
    }
    return read;
}

// A cubic Hermite curve, whose slopes are per segment and not per frame.
static float between(const key *a, const key *b, uint32_t frame)
{
    float t = (float)(frame - a->frame) / (float)(b->frame - a->frame);
    float h = t * t * (3 - 2 * t);
    return a->numbers[TRW_MOT_VALUE] * (1 - h) + b->numbers[TRW_MOT_VALUE] * h +
           a->numbers[TRW_MOT_SLOPE_OUT] * t * (1 - t) * (1 - t) -
           b->numbers[TRW_MOT_SLOPE_IN] * t * t * (1 - t);
}

uint32_t trw_track_last_frame(const trw_mot_track *track)
{
    uint32_t last = 0;
    for (size_t i = 0; track->kind != TRW_MOT_CONSTANT && i < track->count; i++) {
        uint32_t frame = frame_of(track, i, last);
        last = TRW_MAX(last, frame);
    }
    return last;
}

void trw_track_sample(const trw_mot_track *track, size_t frame_count, float *out, size_t stride)
{
    size_t size = trw_mot_layouts[track->kind].range_size;
    float ranges[2 * TRW_MOT_KEY_NUMBERS] = {0};
    for (size_t i = 0; size && i < 2 * numbers_of(track); i++) {
        uint32_t stored = number_at(track, i * size, size);
        ranges[i] = size == 2 ? trw_short_float(stored) : trw_float_from_bits(stored);
    }
    key before = {.numbers[TRW_MOT_VALUE] = track->constant};
    uint32_t frame = 0;
    for (size_t i = 0; track->kind != TRW_MOT_CONSTANT && i < track->count && frame < frame_count;
         i++) {
        key after = key_at(track, ranges, i, before.frame);
        for (; frame < TRW_MIN(after.frame, frame_count); frame++)
            out[frame * stride] =
                i ? between(&before, &after, frame) : after.numbers[TRW_MOT_VALUE];
        before = after;
    }
    for (; frame < frame_count; frame++)
        out[frame * stride] = before.numbers[TRW_MOT_VALUE];
}
