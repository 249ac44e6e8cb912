// BC1 and BC3 with SSSE3, whose byte shuffle looks a whole row of pixels up at once.

#include "codec/bcn.h"

#if defined(__x86_64__) && defined(__GNUC__)

// NOLINTBEGIN(portability-simd-intrinsics): trw_bcn_decode_row serves other processors
#include <immintrin.h>

#include "base/endian.h"

#define WITH_SSSE3 __attribute__((target("ssse3")))
#define WORDS _mm_setr_epi16
#define BYTES _mm_setr_epi8

// Dividing by multiplying is exact for sums as small as these.
enum { THIRD = 21846, FIFTH = 13108, SEVENTH = 9363 };

WITH_SSSE3 static inline __m128i load_half(const uint8_t *bytes)
{
    return _mm_cvtsi64_si128((long long)trw_le64(bytes));
}

// Four colours. For BC3 they have no alpha.
WITH_SSSE3 static inline __m128i color_palette(__m128i block, bool is_bc1)
{
    __m128i ends = _mm_shuffle_epi8(block, BYTES(0, 1, 0, 1, 0, 1, 0, 1, 2, 3, 2, 3, 2, 3, 2, 3));
    __m128i biased = _mm_xor_si128(ends, _mm_set1_epi16(INT16_MIN));
    __m128i has_four =
        _mm_shuffle_epi32(_mm_cmpgt_epi16(biased, _mm_shuffle_epi32(biased, 0x4E)), 0);
    // Each channel goes to the top of its word, and comes down with its high bits repeated.
    ends = _mm_mullo_epi16(ends, WORDS(1, 32, 2048, 0, 1, 32, 2048, 0));
    ends = _mm_and_si128(ends, WORDS(-2048, -1024, -2048, 0, -2048, -1024, -2048, 0));
    ends = _mm_mulhi_epu16(ends, WORDS(264, 260, 264, 0, 264, 260, 264, 0));
    if (is_bc1)
        ends = _mm_or_si128(ends, WORDS(0, 0, 0, 255, 0, 0, 0, 255));
    __m128i sum = _mm_add_epi16(ends, _mm_shuffle_epi32(ends, 0x4E));
    __m128i mixed = _mm_mulhi_epu16(_mm_add_epi16(sum, ends), _mm_set1_epi16(THIRD));
    if (is_bc1) {
        __m128i middle_and_hole = _mm_move_epi64(_mm_srli_epi16(sum, 1));
        mixed = _mm_or_si128(_mm_and_si128(has_four, mixed),
                             _mm_andnot_si128(has_four, middle_and_hole));
    }
    return _mm_packus_epi16(ends, mixed);
}

// For each pixel, where its colour starts in the palette.
WITH_SSSE3 static inline __m128i color_choices(__m128i block)
{
    __m128i rows = _mm_shuffle_epi8(block, BYTES(4, 4, 4, 4, 5, 5, 5, 5, 6, 6, 6, 6, 7, 7, 7, 7));
    __m128i bits = _mm_and_si128(rows, _mm_set1_epi32((int)0xC0300C03));
    __m128i nibbles = _mm_and_si128(_mm_or_si128(bits, _mm_srli_epi16(bits, 4)), _mm_set1_epi8(15));
    return _mm_shuffle_epi8(BYTES(0, 4, 8, 12, 4, 0, 0, 0, 8, 0, 0, 0, 12, 0, 0, 0), nibbles);
}

// The alpha of each pixel.
WITH_SSSE3 static inline __m128i mixed_alphas(const uint8_t *bytes)
{
    __m128i block = load_half(bytes);
    __m128i first = _mm_set1_epi16(bytes[0]);
    __m128i second = _mm_set1_epi16(bytes[1]);
    __m128i eight = _mm_add_epi16(_mm_mullo_epi16(first, WORDS(7, 0, 6, 5, 4, 3, 2, 1)),
                                  _mm_mullo_epi16(second, WORDS(0, 7, 1, 2, 3, 4, 5, 6)));
    __m128i six = _mm_add_epi16(_mm_mullo_epi16(first, WORDS(5, 0, 4, 3, 2, 1, 0, 0)),
                                _mm_mullo_epi16(second, WORDS(0, 5, 1, 2, 3, 4, 0, 0)));
    eight = _mm_mulhi_epu16(eight, _mm_set1_epi16(SEVENTH));
    six =
        _mm_or_si128(_mm_mulhi_epu16(six, _mm_set1_epi16(FIFTH)), WORDS(0, 0, 0, 0, 0, 0, 0, 255));
    __m128i has_eight = _mm_cmpgt_epi16(first, second);
    __m128i palette =
        _mm_or_si128(_mm_and_si128(has_eight, eight), _mm_andnot_si128(has_eight, six));

    // Each pixel gets the two bytes that hold its three bits, and shifts those to the top.
    __m128i to_top = WORDS(1 << 13, 1 << 10, 1 << 7, 1 << 12, 1 << 9, 1 << 6, 1 << 11, 1 << 8);
    __m128i upper = _mm_shuffle_epi8(block, BYTES(2, 3, 2, 3, 2, 3, 3, 4, 3, 4, 3, 4, 4, 5, 4, 5));
    __m128i lower = _mm_shuffle_epi8(block, BYTES(5, 6, 5, 6, 5, 6, 6, 7, 6, 7, 6, 7, 7, 8, 7, 8));
    __m128i choices = _mm_packus_epi16(_mm_srli_epi16(_mm_mullo_epi16(upper, to_top), 13),
                                       _mm_srli_epi16(_mm_mullo_epi16(lower, to_top), 13));
    return _mm_shuffle_epi8(_mm_packus_epi16(palette, palette), choices);
}

WITH_SSSE3 static inline void decode_row(bool is_bc1, const uint8_t *blocks, size_t count,
                                         trw_color *out, size_t stride)
{
    for (size_t i = 0; i < count; i++, blocks += is_bc1 ? 8 : 16, out += TRW_BCN_SIDE) {
        __m128i block = load_half(is_bc1 ? blocks : blocks + 8);
        __m128i palette = color_palette(block, is_bc1);
        __m128i choices = color_choices(block);
        __m128i alphas = is_bc1 ? _mm_setzero_si128() : mixed_alphas(blocks);
        for (size_t y = 0; y < TRW_BCN_SIDE; y++) {
            __m128i pixels = _mm_add_epi8(BYTES(0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3),
                                          _mm_set1_epi8((char)(4 * y)));
            __m128i channels =
                _mm_add_epi8(_mm_shuffle_epi8(choices, pixels), _mm_set1_epi32(0x03020100));
            __m128i alpha_only = _mm_or_si128(pixels, _mm_set1_epi32(0x00808080));
            _mm_storeu_si128((__m128i *)(out + y * stride),
                             _mm_or_si128(_mm_shuffle_epi8(palette, channels),
                                          _mm_shuffle_epi8(alphas, alpha_only)));
        }
    }
}

WITH_SSSE3 static void decode_with_ssse3(trw_bcn kind, const uint8_t *blocks, size_t count,
                                         trw_color *out, size_t stride)
{
    if (kind == TRW_BC1)
        decode_row(true, blocks, count, out, stride);
    else
        decode_row(false, blocks, count, out, stride);
}

trw_bcn_row_decoder *trw_bcn_fastest(trw_bcn kind)
{
    return kind != TRW_BC2 && __builtin_cpu_supports("ssse3") ? decode_with_ssse3
                                                              : trw_bcn_decode_row;
}

// NOLINTEND(portability-simd-intrinsics)

#else

trw_bcn_row_decoder *trw_bcn_fastest(trw_bcn kind)
{
    (void)kind;
    return trw_bcn_decode_row;
}

#endif
