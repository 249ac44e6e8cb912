// An @UTF table whose rows can be added and removed.

#ifndef TRW_FORMAT_PLATINUM_UTF_ROWS_H
#define TRW_FORMAT_PLATINUM_UTF_ROWS_H

#include "base/buffer.h"
#include "format/platinum/utf_table.h"

// A value for each column, as it is stored: for a text, that is its offset among the strings.
typedef uint64_t *trw_utf_row;

typedef struct trw_utf_rows {
    trw_task *task;
    trw_utf_table old;
    TRW_LIST(trw_utf_row) rows;
    bool *is_in_rows; // for each column
    trw_buffer strings;
} trw_utf_rows;

TRW_MUST_USE bool trw_utf_take_rows(trw_task *task, const trw_utf_table *table, trw_utf_rows *rows);

// A copy of a row of the old table, which is in no list yet. NULL on failure.
TRW_MUST_USE trw_utf_row trw_utf_copy_row(const trw_utf_rows *rows, size_t old_row);

// 0 if there is no such column.
uint64_t trw_utf_row_number(const trw_utf_rows *rows, const uint64_t *row, const char *name);
// These do nothing if there is no such column, or `row` is NULL.
void trw_utf_row_set(trw_utf_rows *rows, trw_utf_row row, const char *name, uint64_t value);
void trw_utf_row_set_text(trw_utf_rows *rows, trw_utf_row row, const char *name, const char *text);

// The table with these rows. Its size depends on which columns were set, but not on the numbers.
TRW_MUST_USE bool trw_utf_make_table(const trw_utf_rows *rows, trw_utf_table *table);

#endif
