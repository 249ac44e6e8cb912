#include "format/platinum/utf_rows.h"

#include <inttypes.h>

// The fields of a table's header
enum {
    SIZE = 4,
    ROWS = 10,
    STRINGS = 12,
    BLOBS = 16,
    ROW_SIZE = 26,
    ROW_COUNT = 28,
    HEADER_SIZE = 32
};

enum { NAME_SIZE = 4, BLOB_ALIGNMENT = 8 };

trw_utf_row trw_utf_copy_row(const trw_utf_rows *rows, size_t old_row)
{
    trw_utf_row row = trw_new(rows->task, uint64_t, rows->old.columns.count);
    for (size_t c = 0; row && c < rows->old.columns.count; c++) {
        const trw_utf_column *column = &rows->old.columns.items[c];
        trw_reader cell = column->is_constant
                              ? trw_reader_table(&rows->old.bytes, column->offset, 1,
                                                 trw_utf_width(column), column->name)
                              : trw_utf_cell(&rows->old, column, old_row);
        row[c] = cell.size ? trw_read_number(&cell, cell.size, TRW_UNSIGNED, column->name) : 0;
    }
    return row;
}

bool trw_utf_take_rows(trw_task *task, const trw_utf_table *table, trw_utf_rows *rows)
{
    *rows = (trw_utf_rows){
        task, *table, .is_in_rows = trw_new(task, bool, table->columns.count), {.task = task}};
    rows->old.bytes.task = task;
    if (table->bytes.size < HEADER_SIZE || table->strings_at > table->blobs_at ||
        table->blobs_at > table->bytes.size)
        return trw_fail(task, TROWEL_REFUSED,
                        "one of its tables is laid out in a way that is not known");
    // Columns that store nothing cost nothing in the file.
    if (!trw_within_limit(task, TRW_LIMIT_MEMBERS,
                          (uint64_t)table->row_count * table->columns.count / 64))
        return false;
    trw_put(&rows->strings, table->bytes.data + table->strings_at,
            table->blobs_at - table->strings_at);
    for (size_t c = 0; rows->is_in_rows && c < table->columns.count; c++)
        rows->is_in_rows[c] = table->columns.items[c].is_in_rows;
    for (size_t i = 0; i < table->row_count && trw_ok(task); i++)
        trw_append(task, &rows->rows, trw_utf_copy_row(rows, i));
    return trw_ok(task);
}

uint64_t trw_utf_row_number(const trw_utf_rows *rows, const uint64_t *row, const char *name)
{
    const trw_utf_column *column = trw_utf_find(&rows->old, name);
    return column ? row[column - rows->old.columns.items] : 0;
}

void trw_utf_row_set(trw_utf_rows *rows, trw_utf_row row, const char *name, uint64_t value)
{
    const trw_utf_column *column = trw_utf_find(&rows->old, name);
    if (!column || !row)
        return;
    size_t width = trw_utf_width(column);
    if (width < sizeof value && value >> 8 * width)
        trw_set_failure(rows->task, TROWEL_REFUSED,
                        "it needs a %s of %" PRIu64 ", and the archive has %zu bits for that", name,
                        value, 8 * width);
    row[column - rows->old.columns.items] = value;
    rows->is_in_rows[column - rows->old.columns.items] = true;
}

void trw_utf_row_set_text(trw_utf_rows *rows, trw_utf_row row, const char *name, const char *text)
{
    trw_utf_row_set(rows, row, name, rows->strings.size);
    trw_put(&rows->strings, text, strlen(text) + 1);
}

static void put_value(trw_buffer *out, const trw_utf_column *column, uint64_t value)
{
    for (size_t i = trw_utf_width(column); i-- > 0;)
        trw_put_u8(out, (uint8_t)(value >> 8 * i));
}

bool trw_utf_make_table(const trw_utf_rows *rows, trw_utf_table *table)
{
    const trw_utf_table *old = &rows->old;
    trw_buffer out = {rows->task, .big_endian = true};
    trw_put(&out, old->bytes.data, HEADER_SIZE);
    size_t row_size = 0;
    for (size_t c = 0; c < old->columns.count; c++) {
        const trw_utf_column *column = &old->columns.items[c];
        const uint8_t *described = old->bytes.data + column->described_at;
        bool is_constant = column->is_constant && !rows->is_in_rows[c];
        trw_put_u8(&out, rows->is_in_rows[c] ? TRW_UTF_NAMED | TRW_UTF_IN_ROWS | column->type
                                             : *described);
        trw_put(&out, described + 1, NAME_SIZE + (is_constant ? trw_utf_width(column) : 0));
        row_size += rows->is_in_rows[c] ? trw_utf_width(column) : 0;
    }
    trw_patch_u16(&out, ROWS, (uint16_t)(out.size - TRW_UTF_ORIGIN));
    trw_patch_u16(&out, ROW_SIZE, (uint16_t)row_size);
    trw_patch_u32(&out, ROW_COUNT, (uint32_t)rows->rows.count);
    for (size_t i = 0; i < rows->rows.count && trw_ok(rows->task); i++) {
        for (size_t c = 0; c < old->columns.count; c++) {
            if (rows->is_in_rows[c])
                put_value(&out, &old->columns.items[c], rows->rows.items[i][c]);
        }
    }
    trw_patch_u32(&out, STRINGS, (uint32_t)(out.size - TRW_UTF_ORIGIN));
    trw_put(&out, rows->strings.data, rows->strings.size);
    trw_put_padding(&out, BLOB_ALIGNMENT);
    trw_patch_u32(&out, BLOBS, (uint32_t)(out.size - TRW_UTF_ORIGIN));
    trw_put(&out, old->bytes.data + old->blobs_at, old->bytes.size - old->blobs_at);
    trw_patch_u32(&out, SIZE, (uint32_t)(out.size - TRW_UTF_ORIGIN));
    trw_utf_read(trw_reader_of(rows->task, trw_buffer_bytes(&out)), table);
    table->was_masked = old->was_masked;
    return trw_ok(rows->task);
}
