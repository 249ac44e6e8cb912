#include "scan/picture/size_fields.h"

#include "base/endian.h"
#include "scan/picture/pixels.h"

enum {
    MAX_FIELDS = 1 << 16,
    MAX_STRIDE = 256,
    FIELDS_IN_A_ROW = 3, // of a table, of which all but one are chance
};

static inline bool is_side(uint32_t number)
{
    return number - 1 < TRW_LONGEST_SIDE && number % TRW_SHORTEST_SIDE == 0;
}

trw_size_fields trw_list_size_fields(trw_task *task, trw_bytes bytes, unsigned phase)
{
    trw_size_fields fields = {0};
    for (size_t at = phase % 2; at + 8 <= bytes.size && fields.count < MAX_FIELDS; at += 2) {
        const uint8_t *own = bytes.data + at;
        uint32_t width = trw_le16(own);
        if (!is_side(width))
            continue;
        uint32_t height = trw_le16(own + 2) ? trw_le16(own + 2) : trw_le32(own + 4);
        if (is_side(height) && !trw_append(task, &fields, (trw_size_field){at, width, height}))
            break;
    }
    return fields;
}

size_t trw_first_field_from(const trw_size_fields *fields, size_t at)
{
    size_t low = 0;
    for (size_t high = fields->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (fields->items[middle].at < at)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const trw_size_field *trw_field_at(const trw_size_fields *fields, size_t at)
{
    size_t index = trw_first_field_from(fields, at);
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
