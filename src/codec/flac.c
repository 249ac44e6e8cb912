// Sums wrap, because damaged input may overflow them. Sound input never does.

#include "codec/flac.h"

#include "codec/bits.h"

enum {
    SYNC = 0x7FFC,
    SAMPLE_BITS = 16,
    PAIR_SIZE = 4,
    MAX_BLOCK = 65536,
    MAX_ORDER = 32,
    MAX_FIXED_ORDER = 4,
};

enum channels { LEFT_RIGHT = 1, LEFT_SIDE = 8, SIDE_RIGHT, MID_SIDE };
enum subframe_type { CONSTANT, VERBATIM, FIRST_FIXED = 8, FIRST_LPC = 32 };

typedef struct predictor {
    unsigned order;
    unsigned shift;
    int32_t weights[MAX_ORDER]; // the first is for the latest sample
} predictor;

static int32_t take_signed(trw_bits *bits, unsigned count)
{
    uint32_t sign = count ? 1U << (count - 1) : 0;
    return (int32_t)((trw_take_bits(bits, count) ^ sign) - sign);
}

static void take_samples(trw_bits *bits, unsigned width, int32_t *samples, size_t count)
{
    for (size_t i = 0; i < count; i++)
        samples[i] = take_signed(bits, width);
}

// The number of zeros before the next one.
static uint32_t take_unary(trw_bits *bits)
{
    uint32_t zeros = 0;
    while (!trw_take_bits(bits, 1) && !trw_bits_overran(bits))
        zeros++;
    return zeros;
}

static void take_rice_codes(trw_bits *stream, unsigned low_bits, int32_t *samples, size_t count)
{
    trw_bits bits = *stream; // so that it stays in registers
    uint64_t word = 0;
    unsigned held = 0;
    for (size_t i = 0; i < count; i++) {
        if (held < 32) {
            word = trw_peek_bits(&bits);
            held = TRW_PEEKED_BITS;
        }
        unsigned zeros = (unsigned)__builtin_clzll(word | 1);
        unsigned length = zeros + 1 + low_bits;
        uint32_t folded;
        if (length <= held) {
            folded = ((zeros - 1) << low_bits) + (uint32_t)(word >> (64 - length));
            word <<= length;
            held -= length;
            bits.position += length;
        } else {
            *stream = bits;
            folded = take_unary(stream) << low_bits;
            folded |= trw_take_bits(stream, low_bits);
            bits = *stream;
            held = 0;
        }
        samples[i] = (int32_t)(folded >> 1 ^ -(folded & 1));
    }
    *stream = bits;
}

// What the prediction misses by, for each sample after the first `order`.
static bool take_residual(trw_bits *bits, unsigned order, int32_t *samples, size_t count)
{
    unsigned method = trw_take_bits(bits, 2);
    unsigned parameter_bits = 4 + method;
    unsigned halvings = trw_take_bits(bits, 4);
    size_t partition = count >> halvings;
    if (method > 1 || partition << halvings != count || partition < order)
        return false;
    for (size_t at = order, end = partition; end <= count; at = end, end += partition) {
        unsigned parameter = trw_take_bits(bits, parameter_bits);
        if (parameter == (1U << parameter_bits) - 1)
            take_samples(bits, trw_take_bits(bits, 5), samples + at, end - at);
        else
            take_rice_codes(bits, parameter, samples + at, end - at);
    }
    return true;
}

static inline void predict_with(const predictor *from, unsigned order, int32_t *restrict samples,
                                size_t count)
{
    for (size_t i = order; i < count; i++) {
        int64_t sum = 0;
        // The latest sample comes last, since only it must be waited for.
        for (size_t back = order; back > 0; back--)
            sum += (int64_t)from->weights[back - 1] * samples[i - back];
        samples[i] = (int32_t)(samples[i] + (sum >> from->shift));
    }
}

// A constant order lets the compiler unroll. Encoders rarely go past 12.
static void add_prediction(const predictor *from, int32_t *samples, size_t count)
{
    // clang-format off
#define ORDER(order) case order: predict_with(from, order, samples, count); break;
    switch (from->order) {
    ORDER(1) ORDER(2) ORDER(3) ORDER(4) ORDER(5) ORDER(6)
    ORDER(7) ORDER(8) ORDER(9) ORDER(10) ORDER(11) ORDER(12)
    default: predict_with(from, from->order, samples, count);
    }
    // clang-format on
}

static bool take_predicted(trw_bits *bits, unsigned type, unsigned width, int32_t *samples,
                           size_t count)
{
    static const predictor fixed[MAX_FIXED_ORDER + 1] = {
        {0, 0, {0}}, {1, 0, {1}}, {2, 0, {2, -1}}, {3, 0, {3, -3, 1}}, {4, 0, {4, -6, 4, -1}},
    };
    bool is_fixed = type < FIRST_LPC;
    if (is_fixed && type - FIRST_FIXED > MAX_FIXED_ORDER)
        return false;
    predictor from =
        is_fixed ? fixed[type - FIRST_FIXED] : (predictor){.order = type - FIRST_LPC + 1};
    if (from.order > count)
        return false;
    take_samples(bits, width, samples, from.order);
    if (!is_fixed) {
        unsigned precision = trw_take_bits(bits, 4) + 1;
        from.shift = trw_take_bits(bits, 5);
        take_samples(bits, precision, from.weights, from.order);
    }
    if (!take_residual(bits, from.order, samples, count))
        return false;
    add_prediction(&from, samples, count);
    return true;
}

static bool take_subframe(trw_bits *bits, unsigned width, int32_t *samples, size_t count)
{
    unsigned type = trw_take_bits(bits, 7) & 63;
    uint32_t wasted = trw_take_bits(bits, 1) ? take_unary(bits) + 1 : 0;
    if (wasted >= width)
        return false;
    width -= wasted;
    if (type == CONSTANT) {
        int32_t value = take_signed(bits, width);
        for (size_t i = 0; i < count; i++)
            samples[i] = value;
    } else if (type == VERBATIM) {
        take_samples(bits, width, samples, count);
    } else if (!take_predicted(bits, type, width, samples, count)) {
        return false;
    }
    for (size_t i = 0; wasted && i < count; i++)
        samples[i] = (int32_t)((uint32_t)samples[i] << wasted);
    return true;
}

// Gives the number of samples in each channel, or 0.
static size_t take_frame_header(trw_bits *bits, unsigned *channels)
{
    bool has_sync = trw_take_bits(bits, 16) >> 1 == SYNC;
    unsigned size_code = trw_take_bits(bits, 4);
    unsigned rate_code = trw_take_bits(bits, 4);
    *channels = trw_take_bits(bits, 4);
    bits->position += 4; // sample size
    // The frame's number is coded as UTF-8 is.
    for (unsigned first = trw_take_bits(bits, 8); (first & 0xC0) == 0xC0; first <<= 1)
        bits->position += 8;
    size_t count = size_code >= 8   ? 1U << size_code
                   : size_code >= 6 ? trw_take_bits(bits, 8 * (size_code - 5)) + 1
                   : size_code >= 2 ? 144U << size_code
                                    : 192 * size_code;
    bits->position += rate_code == 12 ? 8 : rate_code > 12 ? 16 : 0;
    bits->position += 8; // checksum
    bool is_stereo = *channels == LEFT_RIGHT || (*channels >= LEFT_SIDE && *channels <= MID_SIDE);
    return has_sync && is_stereo ? count : 0;
}

static void put_pairs(unsigned channels, const int32_t *first, const int32_t *second, size_t count,
                      bool big_endian, uint8_t *restrict out)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t left = (uint32_t)first[i];
        uint32_t right = (uint32_t)second[i];
        if (channels == MID_SIDE)
            left += (right + 1) >> 1;
        if (channels == SIDE_RIGHT)
            left += right;
        else if (channels != LEFT_RIGHT)
            right = left - right;
        uint32_t pair = (left & 0xFFFF) | right << 16;
        if (big_endian)
            pair = (pair & 0x00FF00FF) << 8 | (pair >> 8 & 0x00FF00FF);
        trw_set_le32(out + PAIR_SIZE * i, pair);
    }
}

size_t trw_flac_decode(trw_task *task, trw_bytes in, bool big_endian, uint8_t *out, size_t size)
{
    size_t most = TRW_MIN(size / PAIR_SIZE, MAX_BLOCK);
    int32_t *first = trw_allocate_raw(task, 2 * most * sizeof *first);
    if (!first)
        return 0;
    int32_t *second = first + most;
    trw_bits bits = {in, 0};
    for (size_t done = 0; done < size;) {
        unsigned channels;
        size_t count = take_frame_header(&bits, &channels);
        bool is_second_side = channels == LEFT_SIDE || channels == MID_SIDE;
        if (count == 0 || count > (size - done) / PAIR_SIZE ||
            !take_subframe(&bits, SAMPLE_BITS + (channels == SIDE_RIGHT), first, count) ||
            !take_subframe(&bits, SAMPLE_BITS + is_second_side, second, count))
            return 0;
        bits.position = trw_align_up(bits.position, 8) + 16; // checksum
        if (trw_bits_overran(&bits))
            return 0;
        put_pairs(channels, first, second, count, big_endian, out + done);
        done += count * PAIR_SIZE;
    }
    return (size_t)(bits.position / 8);
}
