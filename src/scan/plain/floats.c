#include "scan/plain/floats.h"

#include <math.h>

enum {
    LEAST_EXPONENT = 0x3C, // the top byte of 1/128
    EXPONENT_COUNT = 11,   // up to 32768
    MIN_EXPONENTS = 9,     // of a probe's 32 words
    BLOCK_WORDS = 48,
    JUDGED_WORDS = 2048,
};

static bool is_exponent(uint8_t byte)
{
    return (uint8_t)((byte & 0x7F) - LEAST_EXPONENT) < EXPONENT_COUNT;
}

int trw_exponent_place(const uint8_t *at)
{
    // Eight bytes at once: a sum carries into a byte's top bit if the byte reaches a bound.
    const uint64_t ones = 0x0101010101010101;
    uint64_t counts = 0;
    for (size_t i = 0; i < TRW_FLOAT_PROBE_SIZE; i += 8) {
        uint64_t bytes = trw_le64(at + i) & 0x7F * ones;
        uint64_t from_least = bytes + (0x80 - LEAST_EXPONENT) * ones;
        counts += (from_least & ~(from_least - EXPONENT_COUNT * ones)) >> 7 & ones;
    }
    uint32_t by_place = (uint32_t)counts + (uint32_t)(counts >> 32);
    unsigned total = by_place * 0x01010101U >> 24;
    for (int place = 0; place < 4 && total >= MIN_EXPONENTS; place++) {
        unsigned count = by_place >> 8 * place & 0xFF;
        if (count >= MIN_EXPONENTS && 2 * count > total)
            return place;
    }
    return -1;
}

// Whether two floats with one exponent look like neighbours if their mantissas lie on this side of
// it: they agree in the next byte but not in all, or they are equal and the bytes around are not.
static bool are_near(const uint8_t *a, const uint8_t *b, ptrdiff_t side)
{
    bool are_equal = a[2 * side] == b[2 * side] && a[3 * side] == b[3 * side];
    return a[side] && a[side] == b[side] &&
           (!are_equal || (a[-side] != b[-side] && a[4 * side] != b[4 * side]));
}

bool trw_are_floats_big_endian(trw_bytes bytes, bool *is_sure)
{
    unsigned little = 0;
    unsigned big = 0;
    size_t step = 4 * (1 + 6 * (bytes.size / 4 / JUDGED_WORDS / 6));
    for (size_t at = 4; at + 4 * TRW_MAX_STRIDE + 4 < bytes.size; at += step) {
        const uint8_t *own = bytes.data + at;
        for (size_t stride = 3; stride <= TRW_MAX_STRIDE && is_exponent(*own); stride++) {
            const uint8_t *other = own + 4 * stride;
            little += *own == *other && are_near(own, other, -1);
            big += *own == *other && are_near(own, other, 1);
        }
    }
    *is_sure = TRW_MAX(big, little) > 4 * TRW_MIN(big, little) + 32;
    return big > 2 * little + 4;
}

// How near a block's floats are to those `stride` words later: up to 2 for each.
static float likeness_of(const float *values, unsigned stride)
{
    int sum = 0;
    for (size_t i = 0; i < BLOCK_WORDS; i++) {
        float size = fabsf(values[i]) + fabsf(values[i + stride]);
        float gap = fabsf(values[i] - values[i + stride]);
        sum += (2 * gap < size) + (12 * gap < size) + (size == 0);
    }
    return (float)sum;
}

// Along a strip every second vertex is the nearer, so a divisor of the best stride may be right.
static unsigned stride_of(const float *values, unsigned last)
{
    unsigned filled = 0;
    for (size_t i = 0; i < BLOCK_WORDS; i++)
        filled += values[i] != 0;
    if (filled < BLOCK_WORDS / 8)
        return 0;
    float likeness[TRW_MAX_STRIDE + 1];
    float mean = 0;
    unsigned best = 2;
    for (unsigned stride = 2; stride <= TRW_MAX_STRIDE; stride++) {
        likeness[stride] = likeness_of(values, stride);
        mean += likeness[stride] / (TRW_MAX_STRIDE - 1);
        best = likeness[stride] > likeness[best] ? stride : best;
    }
    float enough = mean + 0.4F * (likeness[best] - mean);
    for (unsigned stride = 2; stride < best; stride++) {
        if (best % stride == 0 && likeness[stride] >= enough)
            return stride;
    }
    return last && likeness[last] >= enough ? last : best;
}

bool trw_read_floats(trw_task *task, trw_bytes bytes, bool is_big_endian, trw_floats *floats)
{
    size_t count = bytes.size / 4;
    size_t padding = BLOCK_WORDS + TRW_MAX_STRIDE;
    float *values = trw_allocate_raw(task, (count + padding) * sizeof *values);
    if (!values)
        return false;
    *floats = (trw_floats){values, .count = count};
    for (size_t i = 0; i < count; i++) {
        const uint8_t *at = bytes.data + 4 * i;
        values[i] = trw_plausible_float(is_big_endian ? trw_be32(at) : trw_le32(at));
    }
    memset(values + count, 0, padding * sizeof *values);

    // A block or two of another stride do not end a stretch, so stretches may overlap.
    size_t latest[TRW_MAX_STRIDE + 1] = {0}; // 1 + the index of each stride's last stretch
    unsigned stride = 0;
    for (size_t at = 0; at < count && trw_ok(task); at += BLOCK_WORDS) {
        if (!(stride = stride_of(values + at, stride)))
            continue;
        size_t end = TRW_MIN(at + BLOCK_WORDS, count);
        trw_float_stretch *last =
            latest[stride] ? &floats->stretches.items[latest[stride] - 1] : NULL;
        if (last && at - last->end <= TRW_MAX(2 * BLOCK_WORDS, (last->end - last->start) / 8))
            last->end = end;
        else if (trw_append(task, &floats->stretches, (trw_float_stretch){at, end, stride}))
            latest[stride] = floats->stretches.count;
    }
    return trw_ok(task);
}
