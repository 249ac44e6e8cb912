// CRI Middleware's @UTF tables: big-endian rows of named, typed columns.

#ifndef TRW_FORMAT_PLATINUM_UTF_TABLE_H
#define TRW_FORMAT_PLATINUM_UTF_TABLE_H

#include "base/reader.h"

typedef struct trw_utf_column {
    const char *name;
    uint8_t type;
    bool is_constant;
    bool is_in_rows; // with neither, it is zero
    size_t offset;   // of the constant in the table, or of the value in a row
} trw_utf_column;

typedef struct trw_utf_table {
    trw_reader bytes; // unmasked
    bool was_masked;
    size_t rows_at, strings_at, blobs_at;
    size_t row_size;
    uint32_t row_count;
    TRW_LIST(trw_utf_column) columns;
} trw_utf_table;

// On failure the table has no rows and no columns.
bool trw_utf_read(trw_reader stored, trw_utf_table *table);

// Masks or unmasks the bytes at this offset of a table.
void trw_utf_mask(uint8_t *bytes, size_t size, uint64_t offset);

// NULL if there is none. Columns differ between versions of the packer.
const trw_utf_column *trw_utf_find(const trw_utf_table *table, const char *name);

// The bytes of one value; empty if none is stored.
trw_reader trw_utf_cell(const trw_utf_table *table, const trw_utf_column *column, size_t row);

// A NULL column, or one of another type, gives 0, "" or nothing.
uint64_t trw_utf_number(const trw_utf_table *table, const trw_utf_column *column, size_t row);
const char *trw_utf_text(const trw_utf_table *table, const trw_utf_column *column, size_t row);
trw_reader trw_utf_blob(const trw_utf_table *table, const trw_utf_column *column, size_t row);

#endif
