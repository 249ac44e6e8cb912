// Changes to a copy of an @UTF table.

#include <inttypes.h>

#include "base/buffer.h"
#include "format/platinum/utf_table.h"

bool trw_utf_copy(trw_task *task, const trw_utf_table *table, trw_utf_table *copy)
{
    *copy = *table;
    copy->bytes.task = task;
    copy->bytes.data = trw_copy(task, table->bytes.data, table->bytes.size);
    return copy->bytes.data != NULL;
}

trw_bytes trw_utf_stored(const trw_utf_table *table)
{
    uint8_t *bytes = trw_copy(table->bytes.task, table->bytes.data, table->bytes.size);
    if (bytes && table->was_masked)
        trw_utf_mask(bytes, table->bytes.size);
    return (trw_bytes){bytes, bytes ? table->bytes.size : 0};
}

// Packers store a value once where all rows have the same. This gives each row its own, after the
// rows' other values, and so moves the column to the end.
static bool spread(trw_utf_table *table, const trw_utf_column *column)
{
    enum { SIZE = 4, ROWS = 10, STRINGS = 12, BLOBS = 16, ROW_SIZE = 26, COLUMN_HEAD = 5 };
    const trw_reader *old = &table->bytes;
    size_t width = trw_utf_width(column);
    size_t start = column->described_at;
    size_t end = start + COLUMN_HEAD + (column->is_constant ? width : 0);
    size_t rows_end = table->rows_at + table->row_count * table->row_size;
    if (table->columns_end > table->rows_at ||
        rows_end > TRW_MIN(table->strings_at, table->blobs_at) ||
        table->row_size + width > UINT16_MAX)
        return trw_fail(old->task, TROWEL_REFUSED, "the archive keeps one %s for all its members",
                        column->name);

    trw_buffer out = {old->task, .big_endian = true};
    trw_put(&out, old->data, start);
    trw_put(&out, old->data + end, table->columns_end - end);
    trw_put_u8(&out, TRW_UTF_NAMED | TRW_UTF_IN_ROWS | column->type);
    trw_put(&out, old->data + start + 1, COLUMN_HEAD - 1);
    trw_patch_u16(&out, ROWS, (uint16_t)(out.size - TRW_UTF_ORIGIN));
    trw_patch_u16(&out, ROW_SIZE, (uint16_t)(table->row_size + width));
    for (size_t row = 0; row < table->row_count; row++) {
        trw_put(&out, old->data + table->rows_at + row * table->row_size, table->row_size);
        trw_put(&out, column->is_constant ? old->data + column->offset : (const uint8_t[8]){0},
                width);
    }
    size_t growth = out.size - rows_end;
    trw_put(&out, old->data + rows_end, old->size - rows_end);
    static const size_t later_offsets[] = {SIZE, STRINGS, BLOBS};
    for (size_t i = 0; i < TRW_COUNT(later_offsets); i++)
        trw_patch_u32(&out, later_offsets[i],
                      (uint32_t)(trw_be32(old->data + later_offsets[i]) + growth));

    trw_reader wider = trw_reader_of(old->task, trw_buffer_bytes(&out));
    wider.base = old->base;
    bool was_masked = table->was_masked;
    trw_utf_read(wider, table);
    table->was_masked = was_masked;
    return trw_reader_ok(&wider);
}

bool trw_utf_set(trw_utf_table *copy, size_t row, const char *name, uint64_t value)
{
    trw_task *task = copy->bytes.task;
    const trw_utf_column *column = trw_utf_find(copy, name);
    if (!column || trw_utf_number(copy, column, row) == value)
        return trw_ok(task);
    bool has_own_cell = column->is_in_rows || (column->is_constant && copy->row_count == 1);
    if (!has_own_cell && !spread(copy, column))
        return false;
    trw_reader cell = trw_utf_cell(copy, trw_utf_find(copy, name), row);
    if (cell.size < sizeof value && value >> 8 * cell.size)
        return trw_fail(task, TROWEL_REFUSED,
                        "it needs a %s of %" PRIu64 ", and the archive has %zu bits for that", name,
                        value, 8 * cell.size);
    for (size_t i = 0; i < cell.size; i++)
        ((uint8_t *)cell.data)[i] = (uint8_t)(value >> 8 * (cell.size - 1 - i));
    return trw_ok(task);
}
