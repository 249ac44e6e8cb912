// The few definitions that every file needs.

#ifndef TRW_BASE_BASICS_H
#define TRW_BASE_BASICS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "vector code and the arrays of a GLB take memory to be little-endian"
#endif

#if defined(__MINGW32__) // where plain `printf` means Microsoft's, which has no %zu
#define TRW_MUST_USE __attribute__((warn_unused_result))
#define TRW_PRINTF(format_at, values_at) __attribute__((format(gnu_printf, format_at, values_at)))
#elif defined(__GNUC__)
#define TRW_MUST_USE __attribute__((warn_unused_result))
#define TRW_PRINTF(format_at, values_at) __attribute__((format(printf, format_at, values_at)))
#else
#define TRW_MUST_USE
#define TRW_PRINTF(format_at, values_at)
#endif

#define TRW_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define TRW_MIN(a, b) ((a) < (b) ? (a) : (b))
#define TRW_MAX(a, b) ((a) > (b) ? (a) : (b))

#define TRW_MIB ((uint64_t)1 << 20)
#define TRW_GIB ((uint64_t)1 << 30)

typedef struct trw_task trw_task;

typedef struct trw_bytes {
    const uint8_t *data;
    size_t size;
} trw_bytes;

static inline uint64_t trw_align_up(uint64_t value, uint64_t step)
{
    return (value + step - 1) / step * step;
}

// Whether `size` bytes at `offset` lie within `total`, with no sum that could overflow.
static inline bool trw_fits(uint64_t offset, uint64_t size, uint64_t total)
{
    return offset <= total && size <= total - offset;
}

// A product that sticks at the largest value instead of wrapping, so that it fails any bound.
static inline uint64_t trw_saturating_product(uint64_t a, uint64_t b)
{
    return b != 0 && a > UINT64_MAX / b ? UINT64_MAX : a * b;
}

#endif
