#include "codec/lz/lzo.h"

enum {
    FIRST_LITERALS = 17, // a first code above this is a count of literals, plus this
    FAR_MATCH = 16,      // the lowest code of each kind
    MIDDLE_MATCH = 32,
    NEAR_MATCH = 64,
    NEAR_REACH = 2048,
    MIDDLE_REACH = 16384,
    FAR_REACH = 49151,
    LONGEST_NEAR = 8,
    LONGEST = 1 << 16, // that we write
};

// A field of 0 goes on in the bytes that follow.
static size_t take_length(trw_lz_decoder *decoder, unsigned code, unsigned mask)
{
    if (code & mask)
        return code & mask;
    size_t length = mask;
    unsigned byte;
    while ((byte = trw_lz_byte(decoder)) == 0 && decoder->state == TRW_LZ_GOING)
        length += 255;
    return length + byte;
}

// Gives the count of the literals that follow.
static unsigned unpack_long_match(trw_lz_decoder *decoder, unsigned code)
{
    bool is_far = code < MIDDLE_MATCH;
    size_t length = take_length(decoder, code, is_far ? 7 : 31) + 2;
    unsigned low = trw_lz_byte(decoder);
    size_t distance = low >> 2 | trw_lz_byte(decoder) << 6;
    distance += is_far ? MIDDLE_REACH + (code & 8) * 2048 : 1;
    if (is_far && distance == MIDDLE_REACH)
        trw_lz_stop(decoder, length == 3 && low == 0 ? TRW_LZ_ENDED : TRW_LZ_DAMAGED);
    trw_lz_weigh(decoder, distance, MIDDLE_REACH);
    trw_lz_match(decoder, length, distance, SIZE_MAX);
    return low & 3;
}

static void unpack(const trw_lz_codec *codec, trw_lz_decoder *decoder)
{
    (void)codec;
    for (size_t literals = 0; decoder->state == TRW_LZ_GOING; trw_lz_literals(decoder, literals)) {
        unsigned code = trw_lz_byte(decoder);
        if (decoder->used == 1 && code > FIRST_LITERALS) {
            literals = code - FIRST_LITERALS;
        } else if (code < FAR_MATCH && literals == 0) {
            literals = take_length(decoder, code, 15) + 3;
        } else if (code < FAR_MATCH) {
            size_t length = literals < 4 ? 2 : 3;
            size_t distance = (code >> 2) + 4 * trw_lz_byte(decoder) + 1;
            trw_lz_match(decoder, length, distance + (length - 2) * NEAR_REACH, length);
            literals = code & 3;
        } else if (code < NEAR_MATCH) {
            literals = unpack_long_match(decoder, code);
        } else {
            size_t distance = (code >> 2 & 7) + 8 * trw_lz_byte(decoder) + 1;
            trw_lz_weigh(decoder, distance, NEAR_REACH);
            trw_lz_match(decoder, (code >> 5) + 1, distance, LONGEST_NEAR);
            literals = code & 3;
        }
    }
}

static bool is_near(size_t length, size_t distance)
{
    return length <= LONGEST_NEAR && distance <= NEAR_REACH;
}

static unsigned price(const trw_lz_codec *codec, size_t length, size_t distance)
{
    (void)codec;
    size_t in_code = 2 + (distance <= MIDDLE_REACH ? 31 : 7);
    size_t size = is_near(length, distance) ? 2 : 3 + (length + 254 - in_code) / 255;
    return length < 3 ? 0 : 8 * (unsigned)size + 2;
}

static void put_length(trw_buffer *out, unsigned code, unsigned mask, size_t length)
{
    trw_put_u8(out, (uint8_t)(length <= mask ? code | length : code));
    if (length <= mask)
        return;
    size_t zeros = (length - mask - 1) / 255;
    trw_put_fill(out, 0, zeros);
    trw_put_u8(out, (uint8_t)(length - mask - 255 * zeros));
}

static void put_match(trw_buffer *out, size_t length, size_t distance)
{
    if (is_near(length, distance)) {
        trw_put_u8(out, (uint8_t)((length - 1) << 5 | ((distance - 1) & 7) << 2));
        trw_put_u8(out, (uint8_t)((distance - 1) >> 3));
    } else if (distance <= MIDDLE_REACH) {
        put_length(out, MIDDLE_MATCH, 31, length - 2);
        trw_put_u16(out, (uint16_t)((distance - 1) << 2));
    } else {
        put_length(out, FAR_MATCH | (distance >= 2 * MIDDLE_REACH ? 8 : 0), 7, length - 2);
        trw_put_u16(out, (uint16_t)(distance << 2));
    }
}

static void pack(const trw_lz_codec *codec, const uint8_t *plain, const trw_lz_steps *steps,
                 trw_buffer *out)
{
    (void)codec;
    for (const trw_lz_step *step = steps->items; step < steps->items + steps->count; step++) {
        if (step == steps->items && step->literals <= UINT8_MAX - FIRST_LITERALS)
            trw_put_u8(out, (uint8_t)(FIRST_LITERALS + step->literals));
        else if (step->literals > 3)
            put_length(out, 0, 15, step->literals - 3);
        else if (trw_ok(out->task)) // every match has room for these, two bytes from its end
            out->data[out->size - 2] |= (uint8_t)step->literals;
        trw_put(out, plain, step->literals);
        plain += step->literals + step->length;
        if (step->length > 0)
            put_match(out, step->length, step->distance);
    }
    trw_put(out, "\x11\0\0", 3);
}

const trw_lz_codec trw_lzo = {
    .has_end_mark = true,
    .window = FAR_REACH,
    .longest_match = LONGEST,
    .unpack = unpack,
    .price = price,
    .pack = pack,
};
