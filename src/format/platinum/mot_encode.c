// Finds the smallest kind of track that gives a row of values.

#include "format/platinum/mot_encode.h"

enum { LONGEST_SEGMENT = UINT8_MAX };

typedef struct key {
    uint32_t frame;
    float numbers[TRW_MOT_KEY_NUMBERS];
} key;

typedef TRW_LIST(key) keys;

bool trw_is_same_track_value(float a, float b)
{
    return fabsf(a - b) <= TRW_MOT_TOLERANCE + 1e-6F * fabsf(a);
}

// ---- Keys ----

// Finds by least squares the slopes of a curve from the first value to the one `length` frames
// later. Gives whether that leaves half of the tolerance for rounding.
static bool fit_segment(const float *values, size_t length, float *out, float *in)
{
    double rise = (double)values[length] - (double)values[0];
    double square = 1e-9; // keeps a segment with one frame inside it solvable
    double mixed = 0;
    double early_sum = 0;
    double late_sum = 0;
    double leaving = 0;
    double arriving = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 1; i < length; i++) {
            double t = (double)i / (double)length;
            double early = t * (1 - t) * (1 - t);
            double late = -t * t * (1 - t);
            double off_line = (double)values[i] - (double)values[0] - rise * t;
            if (pass == 1 && !(fabs(leaving * early + arriving * late - off_line) <=
                               (double)TRW_MOT_TOLERANCE / 2))
                return false;
            if (pass == 0) {
                square += early * early; // and by symmetry, late * late
                mixed += early * late;
                early_sum += early * off_line;
                late_sum += late * off_line;
            }
        }
        double determinant = square * square - mixed * mixed;
        leaving = (early_sum * square - late_sum * mixed) / determinant;
        arriving = (late_sum * square - early_sum * mixed) / determinant;
    }
    *out = (float)(rise + leaving);
    *in = (float)(rise + arriving);
    return true;
}

static keys choose_keys(trw_task *task, const float *values, size_t count)
{
    keys chosen = {0};
    trw_append(task, &chosen, (key){0, {values[0]}});
    for (size_t start = 0; start + 1 < count && trw_ok(task);) {
        float *out = &chosen.items[chosen.count - 1].numbers[TRW_MOT_SLOPE_OUT];
        float in = 0;
        size_t length = 0;
        while (length < TRW_MIN(LONGEST_SEGMENT, count - 1 - start) &&
               fit_segment(values + start, length + 1, out, &in))
            length++;
        start += length;
        trw_append(task, &chosen, (key){(uint32_t)start, {values[start], in}});
    }
    return chosen;
}

// ---- Rounding ----

// The nearest short float that is at least the value, or with `is_upward` false, at most.
static uint16_t to_short_float(float value, bool is_upward)
{
    uint16_t low = 0;
    uint16_t high = INT16_MAX;
    while (low < high) {
        uint16_t middle = (uint16_t)((low + high) / 2);
        if (trw_short_float(middle) < fabsf(value))
            low = middle + 1;
        else
            high = middle;
    }
    if (is_upward == (value < 0) && trw_short_float(low) > fabsf(value))
        low--;
    return value < 0 ? low | 0x8000 : low;
}

// Gives what a reader will find.
static float put_bound(trw_buffer *out, size_t size, float value, bool is_upward)
{
    if (size == sizeof value) {
        trw_put_f32(out, value);
        return value;
    }
    uint16_t word = to_short_float(value, is_upward);
    trw_put_u16(out, word);
    return trw_short_float(word);
}

static void put_number(trw_buffer *out, size_t size, uint32_t number)
{
    if (size == 2)
        trw_put_u16(out, (uint16_t)number);
    else if (size == 1)
        trw_put_u8(out, (uint8_t)number);
}

static void put_items(trw_buffer *out, const trw_mot_track *track, const key *items)
{
    trw_mot_layout layout = trw_mot_layouts[track->kind];
    size_t numbers = layout.frame_size ? TRW_MOT_KEY_NUMBERS : 1;
    float most_steps = layout.number_size == 1 ? UINT8_MAX : UINT16_MAX;
    float bases[TRW_MOT_KEY_NUMBERS] = {0};
    float steps[TRW_MOT_KEY_NUMBERS] = {0};
    for (size_t n = 0; layout.range_size && n < numbers; n++) {
        float low = INFINITY;
        float high = -INFINITY;
        for (size_t i = 0; i < track->count; i++) {
            low = fminf(low, items[i].numbers[n]);
            high = fmaxf(high, items[i].numbers[n]);
        }
        bases[n] = put_bound(out, layout.range_size, low, false);
        steps[n] = put_bound(out, layout.range_size, (high - bases[n]) / most_steps, true);
    }
    for (size_t i = 0; i < track->count; i++) {
        uint32_t before = i && track->kind == TRW_MOT_RELATIVE_FRAMES ? items[i - 1].frame : 0;
        put_number(out, layout.frame_size, items[i].frame - before);
        for (size_t n = 0; n < numbers; n++) {
            float number = items[i].numbers[n];
            float step = steps[n] > 0 ? (number - bases[n]) / steps[n] : 0;
            if (layout.range_size)
                put_number(out, layout.number_size,
                           (uint32_t)fminf(fmaxf(step + 0.5F, 0), most_steps));
            else
                trw_put_f32(out, number);
        }
    }
}

// ---- The whole ----

static bool gives(const trw_mot_track *track, const float *values, size_t count, float *room)
{
    trw_track_sample(track, count, room, 1);
    for (size_t i = 0; i < count; i++) {
        if (!trw_is_same_track_value(values[i], room[i]))
            return false;
    }
    return true;
}

bool trw_encode_track(trw_task *task, const float *values, size_t count, bool big_endian,
                      trw_mot_track *track)
{
    // Plain floats always do. The others are kinds that the game's own files have.
    static const uint8_t kinds[] = {1, 2, 3, 5, TRW_MOT_RELATIVE_FRAMES};
    trw_task scratch = trw_task_begin(task);
    float *room = trw_new(&scratch, float, count);
    key *frames = trw_new(&scratch, key, count);
    *track = (trw_mot_track){track->bone_id, track->property, track->axis, .constant = values[0]};
    if (!room || !frames || gives(track, values, count, room))
        return trw_task_join(task, &scratch);
    for (size_t i = 0; i < count; i++)
        frames[i].numbers[TRW_MOT_VALUE] = values[i];
    keys curve = choose_keys(&scratch, values, count);
    for (size_t i = 0; i < TRW_COUNT(kinds) && trw_ok(&scratch); i++) {
        bool has_keys = trw_mot_layouts[kinds[i]].frame_size > 0;
        trw_mot_track trial = *track;
        trial.kind = kinds[i];
        trial.count = (uint16_t)(has_keys ? curve.count : count);
        trw_buffer out = {&scratch, .big_endian = big_endian};
        put_items(&out, &trial, has_keys ? curve.items : frames);
        trial.data = (trw_reader){.data = out.data, .size = out.size, .big_endian = big_endian};
        if (trw_ok(&scratch) &&
            (i == 0 || (out.size < track->data.size && gives(&trial, values, count, room))))
            *track = trial;
    }
    track->data.data = trw_copy(task, track->data.data, track->data.size);
    return trw_task_join(task, &scratch);
}
