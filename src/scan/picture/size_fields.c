#include "scan/picture/size_fields.h"

#include "base/endian.h"
#include "base/sort.h"
#include "base/vector.h"
#include "scan/picture/pixels.h"

enum {
    FIELD_SIZE = 8, // at most
    MAX_FIELDS = 1 << 16,
    MAX_STRIDE = 256,
    FIELDS_IN_A_ROW = 3, // of a table, of which all but one are chance
};

static inline bool is_side(uint32_t number)
{
    return number - 1 < TRW_LONGEST_SIDE && number % TRW_SHORTEST_SIDE == 0;
}

// Two bits for each of eight numbers that is a side, and is followed by another or by zero.
static unsigned find_widths(const uint8_t *at)
{
    const uint16_t others = (uint16_t) ~(TRW_LONGEST_SIDE - TRW_SHORTEST_SIDE);
    trw_u16x8 own = (trw_u16x8)trw_load_16(at), next = (trw_u16x8)trw_load_16(at + 2);
    return trw_nonzero_lanes(
        (trw_u8x16)((((own - TRW_SHORTEST_SIDE) & others) == 0) &
                    ((((next - TRW_SHORTEST_SIDE) & others) == 0) | (next == 0))));
}

static void add_field(trw_task *task, trw_bytes bytes, size_t at, trw_size_fields *fields)
{
    const uint8_t *own = bytes.data + at;
    uint32_t width = trw_le16(own);
    uint32_t height = trw_le16(own + 2) ? trw_le16(own + 2) : trw_le32(own + 4);
    if (is_side(width) && is_side(height))
        trw_append(task, fields, (trw_size_field){at, width, height});
}

trw_size_fields trw_list_size_fields(trw_task *task, trw_bytes bytes, unsigned phase)
{
    trw_size_fields fields = {0};
    size_t at = phase % 2;
    for (; at + sizeof(trw_u16x8) + FIELD_SIZE <= bytes.size && fields.count < MAX_FIELDS;
         at += sizeof(trw_u16x8)) {
        for (unsigned bits = find_widths(bytes.data + at) & 0x5555; bits; bits &= bits - 1)
            add_field(task, bytes, at + (size_t)__builtin_ctz(bits), &fields);
    }
    for (; at + FIELD_SIZE <= bytes.size && fields.count < MAX_FIELDS; at += 2)
        add_field(task, bytes, at, &fields);
    return fields;
}

const trw_size_field *trw_field_at(const trw_size_fields *fields, size_t at)
{
    size_t index = trw_first_from(fields, at, at);
    return index < fields->count && fields->items[index].at == at ? &fields->items[index] : NULL;
}

trw_size_tables trw_list_size_tables(trw_task *task, const trw_size_fields *fields)
{
    trw_size_tables tables = {0};
    for (size_t i = 0; i < fields->count; i++) {
        for (size_t next = i + 1; next < fields->count && next <= i + FIELDS_IN_A_ROW; next++) {
            trw_size_table table = {fields->items[i].at, .count = 2};
            table.stride = fields->items[next].at - table.at;
            if (table.stride < 4 || table.stride > MAX_STRIDE ||
                (table.at >= table.stride && trw_field_at(fields, table.at - table.stride)))
                continue;
            while (trw_field_at(fields, table.at + table.count * table.stride))
                table.count++;
            trw_append(task, &tables, table);
        }
    }
    return tables;
}
