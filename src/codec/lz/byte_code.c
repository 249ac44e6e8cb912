#include "codec/lz/byte_code.h"

enum command {
    LITERALS,
    ZEROS,
    RUN,
    NEAR_MATCH,
    FAR_MATCH,
    WIDE_LITERALS, // each is followed by a zero
};

enum { END = 0xFF, LONGEST_SHORT = 31, FEWEST_WIDE = 3 };

static unsigned take_word(trw_lz_decoder *decoder)
{
    unsigned low = trw_lz_byte(decoder);
    return low | trw_lz_byte(decoder) << 8;
}

static void unpack_command(trw_lz_decoder *decoder, unsigned command, size_t count)
{
    switch (command) {
    case LITERALS:
        trw_lz_literals(decoder, count);
        break;
    case ZEROS:
    case RUN:
        trw_lz_run(decoder, command == RUN ? (uint8_t)trw_lz_byte(decoder) : 0, count);
        break;
    case NEAR_MATCH:
    case FAR_MATCH: {
        size_t distance = command == FAR_MATCH ? take_word(decoder) : trw_lz_byte(decoder);
        trw_lz_weigh(decoder, distance, command == FAR_MATCH ? 1 << 16 : 1 << 8);
        trw_lz_match(decoder, count, distance, UINT16_MAX);
        break;
    }
    default:
        for (size_t i = 0; i < count && decoder->state == TRW_LZ_GOING; i++) {
            trw_lz_literals(decoder, 1);
            trw_lz_run(decoder, 0, 1);
        }
    }
}

static void unpack(const trw_lz_codec *codec, trw_lz_decoder *decoder)
{
    (void)codec;
    while (decoder->state == TRW_LZ_GOING) {
        unsigned code = trw_lz_byte(decoder);
        size_t count = code & LONGEST_SHORT ? code & LONGEST_SHORT : take_word(decoder);
        bool is_needlessly_long = !(code & LONGEST_SHORT) && count <= LONGEST_SHORT;
        if (code >> 5 > WIDE_LITERALS || is_needlessly_long)
            trw_lz_stop(decoder, code == END ? TRW_LZ_ENDED : TRW_LZ_DAMAGED);
        unpack_command(decoder, code >> 5, count);
    }
}

// Three bits are for the literals' command that a match may make necessary.
static unsigned price(const trw_lz_codec *codec, size_t length, size_t distance)
{
    (void)codec;
    return 8 * ((length > LONGEST_SHORT ? 4U : 2U) + (distance > UINT8_MAX)) + 3;
}

static void put_command(trw_buffer *out, enum command command, size_t count)
{
    trw_put_u8(out, (uint8_t)(command << 5 | (count > LONGEST_SHORT ? 0 : count)));
    if (count > LONGEST_SHORT)
        trw_put_u16(out, (uint16_t)count);
}

static size_t count_wide(const uint8_t *plain, size_t size)
{
    size_t count = 0;
    while (2 * count + 1 < size && plain[2 * count + 1] == 0)
        count++;
    return count;
}

static void put_literals(trw_buffer *out, const uint8_t *plain, size_t left)
{
    for (size_t size; left > 0; plain += size, left -= size) {
        size_t most = TRW_MIN(left, UINT16_MAX);
        size_t wide = count_wide(plain, most);
        if (wide >= FEWEST_WIDE || 2 * wide == left) {
            size = 2 * wide;
            put_command(out, WIDE_LITERALS, wide);
            for (size_t i = 0; i < size; i += 2)
                trw_put_u8(out, plain[i]);
            continue;
        }
        for (size = 1; size < most && count_wide(plain + size, most - size) < FEWEST_WIDE;)
            size++;
        // Two short commands are smaller than a long one.
        size = size <= 2 * LONGEST_SHORT ? TRW_MIN(size, LONGEST_SHORT) : size;
        put_command(out, LITERALS, size);
        trw_put(out, plain, size);
    }
}

static void pack(const trw_lz_codec *codec, const uint8_t *plain, const trw_lz_steps *steps,
                 trw_buffer *out)
{
    (void)codec;
    for (const trw_lz_step *step = steps->items; step < steps->items + steps->count; step++) {
        put_literals(out, plain, step->literals);
        plain += step->literals;
        if (step->distance > UINT8_MAX) {
            put_command(out, FAR_MATCH, step->length);
            trw_put_u16(out, (uint16_t)step->distance);
        } else if (step->distance > 0) {
            put_command(out, NEAR_MATCH, step->length);
            trw_put_u8(out, (uint8_t)step->distance);
        } else if (step->length > 0) {
            put_command(out, *plain ? RUN : ZEROS, step->length);
            trw_put(out, plain, *plain != 0);
        }
        plain += step->length;
    }
    trw_put_u8(out, END);
}

const trw_lz_codec trw_byte_code = {
    .has_end_mark = true,
    .window = UINT16_MAX,
    .longest_match = UINT16_MAX,
    .longest_run = UINT16_MAX,
    .unpack = unpack,
    .price = price,
    .pack = pack,
};
