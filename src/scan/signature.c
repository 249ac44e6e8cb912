#include "scan/signature.h"

#include "base/endian.h"
#include "base/vector.h"

void trw_signatures_add(trw_signatures *set, trw_signature signature)
{
    const trw_u8x16 nibbles = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    for (unsigned half = 0; half < 2 * TRW_SIGNATURE_SIZE; half++) {
        uint8_t mask = signature.mask >> 4 * half & 15, value = signature.value >> 4 * half & 15;
        trw_u8x16 bits = trw_load_16(set->by_nibble[half]) |
                         ((trw_u8x16)((nibbles & mask) == value) & (uint8_t)(1U << set->count));
        memcpy(set->by_nibble[half], &bits, sizeof bits);
    }
    set->items[set->count++] = signature;
}

static size_t seek_scalar(const trw_signatures *set, const uint8_t *data, size_t size,
                          uint32_t *hits)
{
    size_t count = 0;
    for (uint32_t at = 0; at < size; at++) {
        uint32_t word = trw_le32(data + at);
        bool is_hit = false;
        for (size_t i = 0; i < set->count; i++)
            is_hit |= (word & set->items[i].mask) == set->items[i].value;
        hits[count] = at;
        count += is_hit;
    }
    return count;
}

#ifdef TRW_VECTOR_CODE

// The first hit of a step is stored without a branch, which chance matches would mispredict.
static inline uint32_t *put_hits(uint32_t *out, uint32_t base, uint64_t bits)
{
    *out = base + (uint32_t)__builtin_ctzll(bits | 1ULL << 63);
    out += bits != 0;
    for (bits &= bits - 1; bits; bits &= bits - 1)
        *out++ = base + (uint32_t)__builtin_ctzll(bits);
    return out;
}

// One step looks up a nibble of each of 16 bytes, so eight signatures cost no more than one.
TRW_VECTOR_CODE static inline uint64_t match_16(const trw_u8x16 *tables, const uint8_t *at)
{
    trw_u8x16 agreeing = ~(trw_u8x16){0};
#pragma GCC unroll 4
    for (size_t i = 0; i < TRW_SIGNATURE_SIZE; i++) {
        trw_u8x16 bytes = trw_load_16(at + i);
        agreeing &= trw_look_up(tables[2 * i], bytes & 15);
        agreeing &= trw_look_up(tables[2 * i + 1], bytes >> 4);
    }
    return trw_nonzero_lanes(agreeing);
}

TRW_VECTOR_CODE static size_t seek_vector(const trw_signatures *set, const uint8_t *data,
                                          size_t size, uint32_t *hits)
{
    trw_u8x16 tables[2 * TRW_SIGNATURE_SIZE];
    memcpy(tables, set->by_nibble, sizeof tables);
    uint32_t *out = hits;
    for (uint32_t at = 0; at < size; at += TRW_SEEK_STEP) {
        uint64_t bits = 0;
        for (unsigned part = 0; part < TRW_SEEK_STEP; part += 16)
            bits |= match_16(tables, data + at + part) << part;
        out = put_hits(out, at, bits);
    }
    return (size_t)(out - hits);
}

#endif

#ifdef __x86_64__
// NOLINTBEGIN(portability-simd-intrinsics): the same as above, twice as wide

#define WITH_AVX2 __attribute__((target("avx2,bmi")))

WITH_AVX2 static inline uint64_t match_32(const __m256i *tables, const uint8_t *at)
{
    const __m256i low_half = _mm256_set1_epi8(15);
    __m256i agreeing = _mm256_set1_epi8(-1);
#pragma GCC unroll 4
    for (size_t i = 0; i < TRW_SIGNATURE_SIZE; i++) {
        __m256i bytes = _mm256_loadu_si256((const __m256i *)(at + i));
        __m256i low = _mm256_and_si256(bytes, low_half);
        __m256i high = _mm256_and_si256(_mm256_srli_epi16(bytes, 4), low_half);
        agreeing = _mm256_and_si256(agreeing, _mm256_shuffle_epi8(tables[2 * i], low));
        agreeing = _mm256_and_si256(agreeing, _mm256_shuffle_epi8(tables[2 * i + 1], high));
    }
    return ~(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(agreeing, _mm256_setzero_si256()));
}

WITH_AVX2 static size_t seek_avx2(const trw_signatures *set, const uint8_t *data, size_t size,
                                  uint32_t *hits)
{
    __m256i tables[2 * TRW_SIGNATURE_SIZE];
    for (size_t i = 0; i < TRW_COUNT(tables); i++)
        tables[i] = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)set->by_nibble[i]));
    uint32_t *out = hits;
    for (uint32_t at = 0; at < size; at += TRW_SEEK_STEP)
        out =
            put_hits(out, at, match_32(tables, data + at) | match_32(tables, data + at + 32) << 32);
    return (size_t)(out - hits);
}

// NOLINTEND(portability-simd-intrinsics)
#endif

trw_signature_search *const *trw_seekers(void)
{
#if defined(__x86_64__)
    static trw_signature_search *const seekers[] = {seek_avx2, seek_vector, seek_scalar, NULL};
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi"))
        return seekers;
    return seekers + (trw_can_run_vector_code() ? 1 : 2);
#elif defined(TRW_VECTOR_CODE)
    static trw_signature_search *const seekers[] = {seek_vector, seek_scalar, NULL};
    return seekers;
#else
    static trw_signature_search *const seekers[] = {seek_scalar, NULL};
    return seekers;
#endif
}
