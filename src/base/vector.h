// Vectors of 16 bytes, for code that is written once for SSSE3, NEON and WebAssembly's SIMD. The
// compiler's own operators do the arithmetic. Here are the few steps that have no operator.
//
// TRW_VECTOR_CODE marks a function that needs one of those three, and is undefined elsewhere.

#ifndef TRW_BASE_VECTOR_H
#define TRW_BASE_VECTOR_H

#include <string.h>

#include "base/basics.h"

typedef uint8_t trw_u8x16 __attribute__((vector_size(16)));
typedef uint16_t trw_u16x8 __attribute__((vector_size(16)));
typedef uint32_t trw_u32x4 __attribute__((vector_size(16)));
typedef int32_t trw_i32x4 __attribute__((vector_size(16)));
typedef uint64_t trw_u64x2 __attribute__((vector_size(16)));
typedef float trw_f32x4 __attribute__((vector_size(16)));

#if defined(__x86_64__)
#include <immintrin.h>
#define TRW_VECTOR_CODE __attribute__((target("ssse3")))
#elif defined(__AARCH64EL__)
#include <arm_neon.h>
#define TRW_VECTOR_CODE
#elif defined(__wasm_simd128__)
#include <wasm_simd128.h>
#define TRW_VECTOR_CODE
#endif

// NOLINTBEGIN(portability-simd-intrinsics)

// ---- For any processor ----

static inline trw_u8x16 trw_load_16(const void *bytes)
{
    trw_u8x16 vector;
    memcpy(&vector, bytes, sizeof vector);
    return vector;
}

// A bit for each lane that is not zero.
static inline uint16_t trw_nonzero_lanes(trw_u8x16 bytes)
{
#if defined(__x86_64__)
    return (uint16_t)~_mm_movemask_epi8((__m128i)(bytes == 0));
#elif defined(__AARCH64EL__)
    trw_u8x16 weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    trw_u8x16 bits = vtstq_u8(bytes, bytes) & weights;
    return vaddvq_u16((uint16x8_t)vzip1q_u8(bits, vextq_u8(bits, bits, 8)));
#elif defined(__wasm_simd128__)
    return (uint16_t)wasm_i8x16_bitmask((v128_t)(bytes != 0));
#else
    unsigned bits = 0;
    for (unsigned i = 0; i < sizeof bytes; i++)
        bits |= (unsigned)(bytes[i] != 0) << i;
    return (uint16_t)bits;
#endif
}

// ---- Only within TRW_VECTOR_CODE ----

#ifdef TRW_VECTOR_CODE

static inline bool trw_can_run_vector_code(void)
{
#if defined(__x86_64__)
    return __builtin_cpu_supports("ssse3");
#else
    return true;
#endif
}

// table[index] in each lane. An index is below 16, or else at least 0x80, which gives zero.
TRW_VECTOR_CODE static inline trw_u8x16 trw_look_up(trw_u8x16 table, trw_u8x16 indices)
{
#if defined(__x86_64__)
    return (trw_u8x16)_mm_shuffle_epi8((__m128i)table, (__m128i)indices);
#elif defined(__AARCH64EL__)
    return vqtbl1q_u8(table, indices);
#else
    return (trw_u8x16)wasm_i8x16_swizzle((v128_t)table, (v128_t)indices);
#endif
}

// Sixteen words, all below 256, as bytes.
TRW_VECTOR_CODE static inline trw_u8x16 trw_narrow(trw_u16x8 first, trw_u16x8 second)
{
#if defined(__x86_64__)
    return (trw_u8x16)_mm_packus_epi16((__m128i)first, (__m128i)second);
#elif defined(__AARCH64EL__)
    return vuzp1q_u8((uint8x16_t)first, (uint8x16_t)second);
#else
    return (trw_u8x16)wasm_u8x16_narrow_i16x8((v128_t)first, (v128_t)second);
#endif
}

// The top halves of the products.
TRW_VECTOR_CODE static inline trw_u16x8 trw_multiply_high(trw_u16x8 words, uint16_t factor)
{
    trw_u16x8 factors = (trw_u16x8){0} + factor;
#if defined(__x86_64__)
    return (trw_u16x8)_mm_mulhi_epu16((__m128i)words, (__m128i)factors);
#elif defined(__AARCH64EL__)
    return vuzp2q_u16((uint16x8_t)vmull_u16(vget_low_u16(words), vget_low_u16(factors)),
                      (uint16x8_t)vmull_high_u16(words, factors));
#else
    v128_t low = wasm_u32x4_extmul_low_u16x8((v128_t)words, (v128_t)factors);
    v128_t high = wasm_u32x4_extmul_high_u16x8((v128_t)words, (v128_t)factors);
    return (trw_u16x8)wasm_i16x8_shuffle(low, high, 1, 3, 5, 7, 9, 11, 13, 15);
#endif
}

#endif
// NOLINTEND(portability-simd-intrinsics)

#endif
