// BC1 and BC3 with vectors, which look a whole row of pixels up at once.

#include "base/endian.h"
#include "base/vector.h"
#include "codec/bcn.h"

#ifdef TRW_VECTOR_CODE

#define BYTES(...) ((trw_u8x16){__VA_ARGS__})
#define WORDS(...) ((trw_u16x8){__VA_ARGS__})

// Dividing by multiplying is exact for sums as small as these.
enum { THIRD = 21846, FIFTH = 13108, SEVENTH = 9363 };

TRW_VECTOR_CODE static inline trw_u8x16 load_half(const uint8_t *bytes)
{
    uint64_t half;
    memcpy(&half, bytes, sizeof half);
    return (trw_u8x16)(trw_u64x2){half, 0};
}

TRW_VECTOR_CODE static inline trw_u16x8 look_up_words(trw_u8x16 table, trw_u8x16 indices)
{
    return (trw_u16x8)trw_look_up(table, indices);
}

TRW_VECTOR_CODE static inline trw_u16x8 swap_halves(trw_u16x8 words)
{
    trw_u64x2 halves = (trw_u64x2)words;
    return (trw_u16x8)(trw_u64x2){halves[1], halves[0]};
}

// Without a branch, which a picture's blocks would mispredict.
TRW_VECTOR_CODE static inline trw_u16x8 choose(bool condition, trw_u16x8 if_true,
                                               trw_u16x8 if_false)
{
    trw_u16x8 mask = WORDS(0) - (uint16_t)condition;
    return (mask & if_true) | (~mask & if_false);
}

// Four colours. For BC3 they have no alpha.
TRW_VECTOR_CODE static inline trw_u8x16 color_palette(const uint8_t *bytes, bool is_bc1)
{
    trw_u16x8 ends =
        look_up_words(load_half(bytes), BYTES(0, 1, 0, 1, 0, 1, 0, 1, 2, 3, 2, 3, 2, 3, 2, 3));
    // Each channel becomes six bits, and then eight, with its high bits repeated.
    ends = (ends * WORDS(1, 32, 2048, 0, 1, 32, 2048, 0)) >> 10;
    ends &= WORDS(62, 63, 62, 0, 62, 63, 62, 0);
    ends = (ends * WORDS(66, 65, 66, 0, 66, 65, 66, 0)) >> 4;
    if (is_bc1)
        ends |= WORDS(0, 0, 0, 255, 0, 0, 0, 255);
    trw_u16x8 sum = ends + swap_halves(ends);
    trw_u16x8 mixed = trw_multiply_high(sum + ends, THIRD);
    if (is_bc1) {
        trw_u16x8 middle_and_hole = (sum >> 1) & WORDS(255, 255, 255, 255, 0, 0, 0, 0);
        mixed = choose(trw_le16(bytes) > trw_le16(bytes + 2), mixed, middle_and_hole);
    }
    return trw_narrow(ends, mixed);
}

// For each pixel, where its colour starts in the palette.
TRW_VECTOR_CODE static inline trw_u8x16 color_choices(const uint8_t *bytes)
{
    trw_u16x8 rows =
        look_up_words(load_half(bytes), BYTES(4, 4, 4, 4, 5, 5, 5, 5, 6, 6, 6, 6, 7, 7, 7, 7));
    trw_u16x8 bits = (trw_u16x8)((trw_u32x4)rows & 0xC0300C03);
    trw_u8x16 nibbles = (trw_u8x16)(bits | bits >> 4) & 15;
    return trw_look_up(BYTES(0, 4, 8, 12, 4, 0, 0, 0, 8, 0, 0, 0, 12, 0, 0, 0), nibbles);
}

// The alpha of each pixel.
TRW_VECTOR_CODE static inline trw_u8x16 mixed_alphas(const uint8_t *bytes)
{
    uint16_t first = bytes[0];
    uint16_t second = bytes[1];
    trw_u16x8 eight =
        first * WORDS(7, 0, 6, 5, 4, 3, 2, 1) + second * WORDS(0, 7, 1, 2, 3, 4, 5, 6);
    trw_u16x8 six = first * WORDS(5, 0, 4, 3, 2, 1, 0, 0) + second * WORDS(0, 5, 1, 2, 3, 4, 0, 0);
    eight = trw_multiply_high(eight, SEVENTH);
    six = trw_multiply_high(six, FIFTH) | WORDS(0, 0, 0, 0, 0, 0, 0, 255);
    trw_u16x8 palette = choose(first > second, eight, six);

    // Each pixel gets the two bytes that hold its three bits, and shifts those to the top.
    trw_u8x16 block = load_half(bytes);
    trw_u16x8 to_top = WORDS(1 << 13, 1 << 10, 1 << 7, 1 << 12, 1 << 9, 1 << 6, 1 << 11, 1 << 8);
    trw_u16x8 upper = look_up_words(block, BYTES(2, 3, 2, 3, 2, 3, 3, 4, 3, 4, 3, 4, 4, 5, 4, 5));
    trw_u16x8 lower = look_up_words(block, BYTES(5, 6, 5, 6, 5, 6, 6, 7, 6, 7, 6, 7, 7, 8, 7, 8));
    trw_u8x16 choices = trw_narrow((upper * to_top) >> 13, (lower * to_top) >> 13);
    return trw_look_up(trw_narrow(palette, palette), choices);
}

TRW_VECTOR_CODE static inline void decode_row(bool is_bc1, const uint8_t *blocks, size_t count,
                                              trw_color *out, size_t stride)
{
    for (size_t i = 0; i < count; i++, blocks += is_bc1 ? 8 : 16, out += TRW_BCN_SIDE) {
        const uint8_t *colors = is_bc1 ? blocks : blocks + 8;
        trw_u8x16 palette = color_palette(colors, is_bc1);
        trw_u8x16 choices = color_choices(colors);
        trw_u8x16 alphas = is_bc1 ? BYTES(0) : mixed_alphas(blocks);
        trw_u8x16 pixels = BYTES(0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3);
        for (size_t y = 0; y < TRW_BCN_SIDE; y++, pixels += TRW_BCN_SIDE) {
            trw_u8x16 channels = (trw_u8x16)((trw_u32x4)trw_look_up(choices, pixels) | 0x03020100);
            trw_u8x16 row = trw_look_up(palette, channels);
            if (!is_bc1)
                row |= trw_look_up(alphas, (trw_u8x16)((trw_u32x4)pixels | 0x00808080));
            memcpy(out + y * stride, &row, sizeof row);
        }
    }
}

TRW_VECTOR_CODE static void decode_with_vectors(trw_bcn kind, const uint8_t *blocks, size_t count,
                                                trw_color *out, size_t stride)
{
    if (kind == TRW_BC1)
        decode_row(true, blocks, count, out, stride);
    else
        decode_row(false, blocks, count, out, stride);
}

trw_bcn_row_decoder *trw_bcn_vector_decoder(trw_bcn kind)
{
    return kind != TRW_BC2 && trw_can_run_vector_code() ? decode_with_vectors : NULL;
}

#else

trw_bcn_row_decoder *trw_bcn_vector_decoder(trw_bcn kind)
{
    (void)kind;
    return NULL;
}

#endif
