// Pairs of numbers that could be a picture's width and height in a header of no known layout.

#ifndef TRW_SCAN_PICTURE_SIZE_FIELDS_H
#define TRW_SCAN_PICTURE_SIZE_FIELDS_H

#include "base/task.h"

typedef struct trw_size_field {
    size_t at;
    uint32_t width;
    uint32_t height;
} trw_size_field;

typedef TRW_LIST(trw_size_field) trw_size_fields;

// Those of 16 and of 32 bits, in file order, that start at `phase`, modulo 2.
trw_size_fields trw_list_size_fields(trw_task *task, trw_bytes bytes, unsigned phase);
const trw_size_field *trw_field_at(const trw_size_fields *fields, size_t at); // or NULL

// Fields at equal steps.
typedef struct trw_size_table {
    size_t at;
    size_t stride;
    size_t count;
} trw_size_table;

typedef TRW_LIST(trw_size_table) trw_size_tables;

trw_size_tables trw_list_size_tables(trw_task *task, const trw_size_fields *fields);

#endif
