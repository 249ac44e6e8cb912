// Finds arrays of floats among other bytes, and how many words each of their records has.

#ifndef TRW_SCAN_PLAIN_FLOATS_H
#define TRW_SCAN_PLAIN_FLOATS_H

#include "base/reader.h"

enum { TRW_FLOAT_PROBE_SIZE = 128, TRW_MAX_STRIDE = 20 };

// If many of these TRW_FLOAT_PROBE_SIZE bytes are floats: where in each word their exponents lie,
// from 0 to 3. Otherwise -1.
int trw_exponent_place(const uint8_t *at);

// Whether floats are big-endian, given bytes that start with an exponent.
bool trw_are_floats_big_endian(trw_bytes bytes, bool *is_sure);

// Words whose records have one size. Its ends are known only roughly.
typedef struct trw_float_stretch {
    size_t start;
    size_t end;
    unsigned stride;
} trw_float_stretch;

typedef struct trw_floats {
    float *values; // each word, as trw_plausible_float gives it
    size_t count;
    TRW_LIST(trw_float_stretch) stretches;
} trw_floats;

// Negative zero stands for bits that are no float that a mesh could hold.
static inline float trw_plausible_float(uint32_t bits)
{
    const uint32_t least = 0x1E000000;          // 7e-21
    const uint32_t rounding_error = 0x35800000; // 1e-6, below which a value counts as 0
    const uint32_t most = 0x4B000000;           // 8e6
    uint32_t size = bits & INT32_MAX;
    bool is_float = size == 0 || (size >= least && size < most);
    return trw_float_from_bits(!is_float ? 1U << 31 : size < rounding_error ? 0 : bits);
}

static inline bool trw_is_no_float(float value)
{
    return trw_float_bits(value) == 1U << 31;
}

TRW_MUST_USE bool trw_read_floats(trw_task *task, trw_bytes bytes, bool is_big_endian,
                                  trw_floats *floats);

#endif
