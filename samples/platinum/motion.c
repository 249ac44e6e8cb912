#include "platinum/motion.h"

#include "asset/math.h"
#include "base/endian.h"

enum { HEADER_SIZE = 0x2C, TRACK_SIZE = 12, KEY_STEP = 5, FIRST_CURVE = 4 };

// Six bits of exponent with a bias of 47, where a float has eight with one of 127.
static uint16_t short_float(float value)
{
    uint32_t bits = trw_float_bits(value * 0x1p-80F);
    return (uint16_t)(bits >> 31 << 15 | (bits & 0x7FFFFFFF) >> 14);
}

static size_t number_size(uint8_t kind)
{
    return (size_t) "\0\4\2\1\4\2\1\1\1"[kind];
}

static float steps_of(uint8_t kind)
{
    return number_size(kind) == 2 ? UINT16_MAX : UINT8_MAX;
}

static void put_range(trw_buffer *out, uint8_t kind, float middle, float swing)
{
    const float range[] = {middle - swing, 2 * swing / steps_of(kind)};
    for (size_t i = 0; i < TRW_COUNT(range); i++) {
        if (number_size(kind) == 2)
            trw_put_f32(out, range[i]);
        if (number_size(kind) == 1)
            trw_put_u16(out, short_float(range[i]));
    }
}

// `share` is from -1 to 1.
static void put_number(trw_buffer *out, uint8_t kind, float middle, float swing, float share)
{
    long step = lroundf((share + 1) / 2 * steps_of(kind));
    if (number_size(kind) == 4)
        trw_put_f32(out, middle + swing * share);
    else if (number_size(kind) == 2)
        trw_put_u16(out, (uint16_t)step);
    else
        trw_put_u8(out, (uint8_t)step);
}

static void put_frame(trw_buffer *out, uint8_t kind, uint16_t frame)
{
    if (kind == 4 || kind == 5)
        trw_put_u16(out, frame);
    trw_put_fill(out, 0, kind == 4 ? 2 : kind == 8);
    if (kind >= 6)
        trw_put_u8(out, (uint8_t)(kind == 7 ? TRW_MIN(frame, KEY_STEP) : frame));
}

static uint16_t put_data(trw_buffer *out, const mot_wave *wave, uint16_t last_frame)
{
    size_t slopes = wave->kind >= FIRST_CURVE ? 2 : 0;
    uint16_t step = slopes ? KEY_STEP : 1;
    float speed = 2 * TRW_PI * wave->cycles / (float)last_frame;
    float steepest = wave->swing * speed * KEY_STEP;
    put_range(out, wave->kind, wave->middle, wave->swing);
    for (size_t i = 0; i < slopes; i++)
        put_range(out, wave->kind, 0, steepest);
    for (uint16_t frame = 0; frame <= last_frame; frame += step) {
        float angle = speed * (float)frame + 2 * TRW_PI * wave->phase;
        put_frame(out, wave->kind, frame);
        put_number(out, wave->kind, wave->middle, wave->swing, sinf(angle));
        for (size_t i = 0; i < slopes; i++)
            put_number(out, wave->kind, 0, steepest, cosf(angle));
    }
    trw_put_padding(out, 4);
    return last_frame / step + 1;
}

trw_bytes make_mot(trw_task *task, const mot_wave *waves, size_t count, uint16_t last_frame,
                   bool big_endian)
{
    trw_buffer out = {task, .big_endian = big_endian};
    trw_put(&out, "mot", 4);
    trw_put_u32(&out, 0x20120405);
    trw_put_u16(&out, 0);
    trw_put_u16(&out, last_frame + 1);
    trw_put_u32(&out, HEADER_SIZE);
    trw_put_u32(&out, (uint32_t)count);
    trw_put(&out, "\0\x3C\0\0", 4);
    trw_put_fill(&out, 0, 20);
    for (size_t i = 0; i < count; i++) {
        trw_put_u16(&out, (uint16_t)waves[i].bone_id);
        trw_put(&out, (uint8_t[]){waves[i].channel, waves[i].kind, 0, 0, 0, 0}, 6);
        trw_put_f32(&out, waves[i].middle);
    }
    trw_put_u16(&out, 0x7FFF);
    trw_put_fill(&out, 0, TRACK_SIZE - 2);
    for (size_t i = 0; i < count; i++) {
        size_t record = HEADER_SIZE + i * TRACK_SIZE;
        if (waves[i].kind == 0)
            continue;
        trw_patch_u32(&out, record + 8, (uint32_t)(out.size - record));
        trw_patch_u16(&out, record + 4, put_data(&out, &waves[i], last_frame));
    }
    return trw_buffer_bytes(&out);
}
