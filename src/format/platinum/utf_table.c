#include "format/platinum/utf_table.h"

#include <inttypes.h>

enum {
    TYPE_BITS = 0x0F,
    LAST_INTEGER = 7,
    STRING = 10,
    LONGEST_STRING = 1024,
    MASK_START = 0x5F,
    MASK_FACTOR = 0x15,
};

static const uint8_t type_sizes[] = {
    1, 1, 2, 2, 4, 4, 8, 8, 4, 8, [STRING] = 4, [TRW_UTF_BLOB] = 8};

void trw_utf_mask(uint8_t *bytes, size_t size)
{
    uint8_t mask = MASK_START;
    for (size_t i = 0; i < size; i++, mask = (uint8_t)(mask * MASK_FACTOR))
        bytes[i] ^= mask;
}

static const char *string_at(const trw_utf_table *table, uint32_t offset, const char *name)
{
    trw_reader text = trw_reader_from(&table->bytes, (uint64_t)table->strings_at + offset, name);
    text.size = TRW_MIN(text.size, LONGEST_STRING);
    const char *string = trw_read_c_string(&text, name);
    return strcmp(string, "<NULL>") == 0 ? "" : string;
}

static void read_columns(trw_utf_table *table, trw_reader *header, size_t count)
{
    size_t row_size = 0;
    for (size_t i = 0; i < count; i++) {
        trw_reader_label(header, "column", i);
        uint8_t flags = trw_read_u8(header, "flags");
        trw_utf_column column = {.type = flags & TYPE_BITS, .is_in_rows = flags & TRW_UTF_IN_ROWS};
        column.described_at = header->field_position;
        column.is_constant = (flags & TRW_UTF_CONSTANT) && !column.is_in_rows;
        if (!trw_require(header, column.type < TRW_COUNT(type_sizes), "%u is no known type",
                         column.type))
            return;
        column.name = string_at(table, trw_read_u32(header, "offset of the name"), "column name");
        column.offset = column.is_in_rows ? row_size : header->position;
        if (flags & TRW_UTF_CONSTANT)
            trw_read_array(header, type_sizes[column.type], 1, "constant");
        row_size += column.is_in_rows ? type_sizes[column.type] : 0;
        trw_require(header, row_size <= table->row_size, "it lies past the end of a row");
        trw_append(header->task, &table->columns, column);
    }
}

bool trw_utf_read(trw_reader stored, trw_utf_table *table)
{
    trw_task *task = stored.task;
    *table = (trw_utf_table){.bytes = stored};
    table->bytes.big_endian = true;
    table->was_masked = stored.size >= 4 && memcmp(stored.data, "@UTF", 4) != 0;
    uint8_t *unmasked = table->was_masked ? trw_copy(task, stored.data, stored.size) : NULL;
    if (unmasked) {
        trw_utf_mask(unmasked, stored.size);
        table->bytes.data = unmasked;
    }
    trw_reader header = table->bytes;
    trw_read_magic(&header, "@UTF", 4);
    trw_read_u32(&header, "table size");
    trw_read_u16(&header, "encoding");
    table->rows_at = TRW_UTF_ORIGIN + (size_t)trw_read_u16(&header, "offset of the rows");
    table->strings_at = TRW_UTF_ORIGIN + (size_t)trw_read_u32(&header, "offset of the strings");
    table->blobs_at = TRW_UTF_ORIGIN + (size_t)trw_read_u32(&header, "offset of the blobs");
    trw_read_u32(&header, "offset of the table's name");
    uint16_t column_count = trw_read_u16(&header, "column count");
    table->row_size = trw_read_u16(&header, "row size");
    uint32_t row_count = trw_read_u32(&header, "row count");
    trw_require(&header,
                row_count <= stored.size &&
                    trw_fits(table->rows_at, (uint64_t)row_count * table->row_size, stored.size),
                "%" PRIu32 " rows cannot fit in the table", row_count);
    read_columns(table, &header, column_count);
    table->columns_end = header.position;
    table->row_count = trw_ok(task) ? row_count : 0;
    table->columns.count = trw_ok(task) ? table->columns.count : 0;
    return trw_ok(task);
}

const trw_utf_column *trw_utf_find(const trw_utf_table *table, const char *name)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        if (strcmp(table->columns.items[i].name, name) == 0)
            return &table->columns.items[i];
    }
    return NULL;
}

size_t trw_utf_width(const trw_utf_column *column)
{
    return type_sizes[column->type];
}

trw_reader trw_utf_cell(const trw_utf_table *table, const trw_utf_column *column, size_t row)
{
    if (!column || row >= table->row_count || !(column->is_constant || column->is_in_rows))
        return trw_reader_table(&table->bytes, 0, 0, 1, "nothing");
    size_t start = column->is_in_rows ? table->rows_at + row * table->row_size : 0;
    trw_reader cell = trw_reader_table(&table->bytes, start + column->offset, 1,
                                       type_sizes[column->type], column->name);
    trw_reader_label(&cell, "row", row);
    return cell;
}

uint64_t trw_utf_number(const trw_utf_table *table, const trw_utf_column *column, size_t row)
{
    trw_reader cell = trw_utf_cell(table, column, row);
    return column && cell.size && column->type <= LAST_INTEGER
               ? trw_read_number(&cell, cell.size, TRW_UNSIGNED, column->name)
               : 0;
}

const char *trw_utf_text(const trw_utf_table *table, const trw_utf_column *column, size_t row)
{
    trw_reader cell = trw_utf_cell(table, column, row);
    return column && cell.size && column->type == STRING
               ? string_at(table, trw_read_u32(&cell, column->name), column->name)
               : "";
}

trw_reader trw_utf_blob(const trw_utf_table *table, const trw_utf_column *column, size_t row)
{
    trw_reader cell = trw_utf_cell(table, column, row);
    if (!column || !cell.size || column->type != TRW_UTF_BLOB)
        return trw_utf_cell(table, NULL, 0);
    uint64_t offset = (uint64_t)table->blobs_at + trw_read_u32(&cell, column->name);
    return trw_reader_table(&table->bytes, offset, trw_read_u32(&cell, column->name), 1,
                            column->name);
}
