#include "format/platinum/utf_write.h"

#include <inttypes.h>

#include "base/buffer.h"

// The fields of a table's header
enum { SIZE = 4, ROWS = 10, STRINGS = 12, BLOBS = 16, ROW_SIZE = 26 };

enum { COLUMN_HEAD = 5, BLOB_CELL_SIZE = 8, BLOB_ALIGNMENT = 8, U16_TYPE = 2, U32_TYPE = 4 };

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

static bool read_again(trw_utf_table *table, const trw_buffer *bytes)
{
    trw_reader reader = trw_reader_of(bytes->task, trw_buffer_bytes(bytes));
    reader.base = table->bytes.base;
    bool was_masked = table->was_masked;
    trw_utf_read(reader, table);
    table->was_masked = was_masked;
    return trw_reader_ok(&reader);
}

// Packers store a value once where all rows have the same. This gives each row its own, after the
// rows' other values, and so moves the column to the end.
static bool spread(trw_utf_table *table, const trw_utf_column *column)
{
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

    return read_again(table, &out);
}

static bool give_own_cell(trw_utf_table *table, const trw_utf_column *column)
{
    return column->is_in_rows || (column->is_constant && table->row_count == 1) ||
           spread(table, column);
}

bool trw_utf_set(trw_utf_table *copy, size_t row, const char *name, uint64_t value)
{
    trw_task *task = copy->bytes.task;
    const trw_utf_column *column = trw_utf_find(copy, name);
    if (!column || trw_utf_number(copy, column, row) == value)
        return trw_ok(task);
    if (!give_own_cell(copy, column))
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

bool trw_utf_set_blob(trw_utf_table *copy, const char *name, trw_bytes blob)
{
    trw_task *task = copy->bytes.task;
    const trw_utf_column *column = trw_utf_find(copy, name);
    if (!column || column->type != TRW_UTF_BLOB || copy->row_count != 1 ||
        copy->blobs_at > copy->bytes.size)
        return trw_fail(task, TROWEL_REFUSED, "the archive has no %s table", name);
    if (!give_own_cell(copy, column))
        return false;
    trw_buffer out = {task, .big_endian = true};
    trw_put(&out, copy->bytes.data, copy->blobs_at);
    for (column = copy->columns.items; column < copy->columns.items + copy->columns.count;
         column++) {
        trw_reader cell = trw_utf_cell(copy, column, 0);
        trw_reader old = trw_utf_blob(copy, column, 0);
        trw_bytes bytes = strcmp(column->name, name) == 0 ? blob : (trw_bytes){old.data, old.size};
        size_t at = cell.size ? (size_t)(cell.data - copy->bytes.data) : 0;
        if (column->type != TRW_UTF_BLOB || !at || at + BLOB_CELL_SIZE > copy->blobs_at)
            continue;
        trw_patch_u32(&out, at, (uint32_t)(out.size - copy->blobs_at));
        trw_patch_u32(&out, at + 4, (uint32_t)bytes.size);
        trw_put(&out, bytes.data, bytes.size);
        trw_put_padding(&out, BLOB_ALIGNMENT);
    }
    trw_patch_u32(&out, SIZE, (uint32_t)(out.size - TRW_UTF_ORIGIN));
    return read_again(copy, &out);
}

trw_bytes trw_utf_make(trw_task *task, const char *name, const trw_utf_number_column *columns,
                       size_t column_count, const uint32_t *numbers, size_t row_count)
{
    trw_buffer strings = {.task = task};
    trw_put(&strings, "<NULL>", sizeof "<NULL>");
    trw_buffer out = {task, .big_endian = true};
    trw_put_text(&out, "@UTF");
    trw_put_fill(&out, 0, 16);
    trw_put_u32(&out, (uint32_t)strings.size);
    trw_put(&strings, name, strlen(name) + 1);
    trw_put_u16(&out, (uint16_t)column_count);
    trw_put_u16(&out, 0);
    trw_put_u32(&out, (uint32_t)row_count);
    size_t row_size = 0;
    for (size_t i = 0; i < column_count; i++) {
        trw_put_u8(&out,
                   TRW_UTF_NAMED | TRW_UTF_IN_ROWS | (columns[i].width == 2 ? U16_TYPE : U32_TYPE));
        trw_put_u32(&out, (uint32_t)strings.size);
        trw_put(&strings, columns[i].name, strlen(columns[i].name) + 1);
        row_size += columns[i].width;
    }
    trw_patch_u16(&out, ROW_SIZE, (uint16_t)row_size);
    trw_patch_u16(&out, ROWS, (uint16_t)(out.size - TRW_UTF_ORIGIN));
    for (size_t i = 0; i < row_count * column_count; i++) {
        if (columns[i % column_count].width == 2)
            trw_put_u16(&out, (uint16_t)numbers[i]);
        else
            trw_put_u32(&out, numbers[i]);
    }
    trw_patch_u32(&out, STRINGS, (uint32_t)(out.size - TRW_UTF_ORIGIN));
    trw_put(&out, strings.data, strings.size);
    trw_put_padding(&out, BLOB_ALIGNMENT);
    trw_patch_u32(&out, BLOBS, (uint32_t)(out.size - TRW_UTF_ORIGIN));
    trw_patch_u32(&out, SIZE, (uint32_t)(out.size - TRW_UTF_ORIGIN));
    return trw_buffer_bytes(&out);
}
