#include "codec/lz/refpack.h"

#include "base/endian.h"

enum {
    HAS_PACKED_SIZE = 0x01,
    HAS_WIDE_SIZES = 0x80,
    LITERALS = 0xE0,
    END = 0xFC,
    MOST_LITERALS = 112,
};

// The three kinds of match, of two, three and four bytes.
static const struct {
    uint32_t shortest, longest, reach;
} KINDS[] = {{3, 10, 1 << 10}, {4, 67, 1 << 14}, {5, 1028, 1 << 17}};

size_t trw_refpack_header(const uint8_t *at, size_t *unpacked_size)
{
    size_t width = *at & HAS_WIDE_SIZES ? 4 : 3;
    size_t size = 2 + (*at & HAS_PACKED_SIZE ? 2 * width : width);
    *unpacked_size = trw_be32(at + size - 4) & UINT32_MAX >> 8 * (4 - width);
    return size;
}

static void unpack_match(trw_lz_decoder *decoder, unsigned code)
{
    size_t kind = code < 0x80 ? 0 : code < 0xC0 ? 1 : 2;
    const uint8_t *more = trw_lz_take(decoder, kind + 1);
    if (!more)
        return;
    size_t length = kind == 0 ? code >> 2 & 7 : kind == 1 ? code & 63 : (code & 12) << 6 | more[2];
    size_t distance = kind == 0   ? (code & 0x60) << 3 | more[0]
                      : kind == 1 ? trw_be16(more) & 0x3FFFU
                                  : (code & 16) << 12 | trw_be16(more);
    trw_lz_literals(decoder, kind == 1 ? more[0] >> 6 : code & 3);
    trw_lz_weigh(decoder, distance, KINDS[kind].reach);
    trw_lz_match(decoder, length + KINDS[kind].shortest, distance + 1, KINDS[kind].longest);
}

static void unpack(const trw_lz_codec *codec, trw_lz_decoder *decoder)
{
    (void)codec;
    while (decoder->state == TRW_LZ_GOING) {
        unsigned code = trw_lz_byte(decoder);
        if (code < LITERALS)
            unpack_match(decoder, code);
        else
            trw_lz_literals(decoder, code < END ? 4 * (code - LITERALS + 1) : code - END);
        if (code >= END)
            trw_lz_stop(decoder, TRW_LZ_ENDED);
    }
}

static size_t kind_for(size_t length, size_t distance)
{
    size_t kind = 0;
    while (length > KINDS[kind].longest || distance > KINDS[kind].reach)
        kind++;
    return kind;
}

static unsigned price(const trw_lz_codec *codec, size_t length, size_t distance)
{
    (void)codec;
    size_t kind = kind_for(length, distance);
    return length < KINDS[kind].shortest ? 0 : 8 * ((unsigned)kind + 2) + 2;
}

static void put_match(trw_buffer *out, const trw_lz_step *step, uint32_t literals)
{
    size_t kind = kind_for(step->length, step->distance);
    uint32_t length = step->length - KINDS[kind].shortest;
    uint32_t distance = step->distance - 1;
    if (kind == 0) {
        trw_put_u8(out, (uint8_t)(distance >> 8 << 5 | length << 2 | literals));
        trw_put_u8(out, (uint8_t)distance);
    } else if (kind == 1) {
        trw_put_u8(out, (uint8_t)(0x80 | length));
        trw_put_u16(out, (uint16_t)(literals << 14 | distance));
    } else {
        trw_put_u8(out, (uint8_t)(0xC0 | distance >> 16 << 4 | length >> 8 << 2 | literals));
        trw_put_u16(out, (uint16_t)distance);
        trw_put_u8(out, (uint8_t)length);
    }
}

static void pack(const trw_lz_codec *codec, const uint8_t *plain, const trw_lz_steps *steps,
                 trw_buffer *out)
{
    (void)codec;
    out->big_endian = true;
    for (const trw_lz_step *step = steps->items; step < steps->items + steps->count; step++) {
        uint32_t left = step->literals;
        for (uint32_t count; left >= 4; left -= count, plain += count) {
            count = TRW_MIN(left / 4 * 4, MOST_LITERALS);
            trw_put_u8(out, (uint8_t)(LITERALS + count / 4 - 1));
            trw_put(out, plain, count);
        }
        if (step->length > 0)
            put_match(out, step, left);
        else
            trw_put_u8(out, (uint8_t)(END + left));
        trw_put(out, plain, left);
        plain += left + step->length;
    }
}

const trw_lz_codec trw_refpack = {
    .has_end_mark = true,
    .window = 1 << 17,
    .longest_match = 1028,
    .unpack = unpack,
    .price = price,
    .pack = pack,
};
