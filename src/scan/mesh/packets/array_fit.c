#include "scan/mesh/packets/array_fit.h"

#include "base/endian.h"

enum { JUDGED_ELEMENTS = 32 };

static unsigned bit_length(uint32_t value)
{
    return value ? 32 - (unsigned)__builtin_clz(value) : 0;
}

static size_t element_size(const trw_vif_command *unpack)
{
    return unpack->bits == 5 ? 2 : (size_t)unpack->lane_count * unpack->bits / 8;
}

// The share of their bits, out of TRW_NOISE_COST, in which elements differ from those `distance`
// before them. The right bytes change gently when read with the right stride.
static int roughness_of(const uint8_t *data, const trw_vif_command *unpack, size_t count,
                        size_t distance)
{
    size_t size = unpack->bits == 5 ? 2 : unpack->bits / 8U;
    size_t first = distance * element_size(unpack);
    size_t end = count * element_size(unpack);
    unsigned shift = 32 - 8 * (unsigned)size;
    size_t bits = 0;
    for (size_t at = first; at < end; at += size) {
        uint32_t value = (uint32_t)trw_number_at(data + at, size, false);
        uint32_t before = (uint32_t)trw_number_at(data + at - first, size, false);
        uint32_t change = (value - before) << shift;
        bits += bit_length(TRW_MIN(change, 0 - change) >> shift);
    }
    return (int)(TRW_NOISE_COST * bits / (8 * (end - first)));
}

int trw_edge_contrast(trw_window *window, int64_t place, const trw_vif_command *unpack,
                      size_t record_rows)
{
    size_t record = record_rows * element_size(unpack);
    size_t size = unpack->data_count * element_size(unpack);
    const uint8_t *before = size < 3 * record || place < (int64_t)record
                                ? NULL
                                : trw_peek(window, (uint64_t)place - record, size + 2 * record);
    if (!before)
        return 0;
    size_t count = 2 * record_rows;
    return roughness_of(before, unpack, count, record_rows) +
           roughness_of(before + size, unpack, count, record_rows) -
           roughness_of(before + record, unpack, count, record_rows) -
           roughness_of(before + size - record, unpack, count, record_rows);
}

int trw_cost_at(trw_window *window, int64_t place, const trw_vif_command *unpack)
{
    const uint8_t *data = trw_peek(window, (uint64_t)place, unpack->size);
    size_t count = TRW_MIN(unpack->data_count, JUDGED_ELEMENTS);
    size_t size = count * element_size(unpack);
    // Zeros change gently too, and prove nothing.
    if (!data || count < 2 || (data[0] == 0 && memcmp(data, data + 1, size - 1) == 0))
        return TRW_NOISE_COST;
    int least = TRW_NOISE_COST;
    size_t record_rows = 1;
    for (size_t rows = 1; rows <= TRW_JUDGED_RECORD_ROWS && rows < count; rows++) {
        int roughness = roughness_of(data, unpack, count, rows);
        record_rows = roughness < least - least / 4 ? rows : record_rows;
        least = TRW_MIN(least, roughness);
    }
    return least - trw_edge_contrast(window, place, unpack, record_rows);
}
