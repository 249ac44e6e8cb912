// CRI Middleware's @UTF tables: big-endian rows of named, typed columns.

#ifndef TRW_FORMAT_PLATINUM_UTF_TABLE_H
#define TRW_FORMAT_PLATINUM_UTF_TABLE_H

#include "base/reader.h"

enum {
    TRW_UTF_ORIGIN = 8,   // from which a table's offsets count
    TRW_UTF_NAMED = 0x10, // of a column's flags
    TRW_UTF_CONSTANT = 0x20,
    TRW_UTF_IN_ROWS = 0x40,
    TRW_UTF_BLOB = 11, // a type
};

typedef struct trw_utf_column {
    const char *name;
    uint8_t type;
    bool is_constant;
    bool is_in_rows; // with neither, it is zero
    size_t offset;   // of the constant in the table, or of the value in a row
    size_t described_at;
} trw_utf_column;

typedef struct trw_utf_table {
    trw_reader bytes; // unmasked
    bool was_masked;
    size_t columns_end, rows_at, strings_at, blobs_at;
    size_t row_size;
    uint32_t row_count;
    TRW_LIST(trw_utf_column) columns;
} trw_utf_table;

// On failure the table has no rows and no columns.
bool trw_utf_read(trw_reader stored, trw_utf_table *table);

// Masks or unmasks a table.
void trw_utf_mask(uint8_t *bytes, size_t size);

// NULL if there is none. Columns differ between versions of the packer.
const trw_utf_column *trw_utf_find(const trw_utf_table *table, const char *name);

size_t trw_utf_width(const trw_utf_column *column);

// The bytes of one value; empty if none is stored.
trw_reader trw_utf_cell(const trw_utf_table *table, const trw_utf_column *column, size_t row);

// A NULL column, or one of another type, gives 0, "" or nothing.
uint64_t trw_utf_number(const trw_utf_table *table, const trw_utf_column *column, size_t row);
const char *trw_utf_text(const trw_utf_table *table, const trw_utf_column *column, size_t row);
trw_reader trw_utf_blob(const trw_utf_table *table, const trw_utf_column *column, size_t row);

#endif
