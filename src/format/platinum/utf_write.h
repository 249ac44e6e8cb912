// Changes to a copy of an @UTF table, and new tables.

#ifndef TRW_FORMAT_PLATINUM_UTF_WRITE_H
#define TRW_FORMAT_PLATINUM_UTF_WRITE_H

#include "format/platinum/utf_table.h"

TRW_MUST_USE bool trw_utf_copy(trw_task *task, const trw_utf_table *table, trw_utf_table *copy);
// Sets a number, if there is such a column. The table grows if its rows shared that number.
bool trw_utf_set(trw_utf_table *copy, size_t row, const char *name, uint64_t value);
// For a table of one row.
bool trw_utf_set_blob(trw_utf_table *copy, const char *name, trw_bytes blob);
// Masked again, if it was.
trw_bytes trw_utf_stored(const trw_utf_table *table);

typedef struct trw_utf_number_column {
    const char *name;
    size_t width; // 2 or 4
} trw_utf_number_column;

// A table of unsigned numbers, which are given row by row.
trw_bytes trw_utf_make(trw_task *task, const char *name, const trw_utf_number_column *columns,
                       size_t column_count, const uint32_t *numbers, size_t row_count);

#endif
