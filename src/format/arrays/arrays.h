// The arrays of numbers in a C or assembler file, and the comments that Usenti and grit put above
// them. Nothing that the file holds besides is a fault: an array's own is kept until it is used.

#ifndef TRW_FORMAT_ARRAYS_ARRAYS_H
#define TRW_FORMAT_ARRAYS_ARRAYS_H

#include "base/map.h"
#include "format/arrays/heading.h"
#include "tree/format.h"

typedef struct trw_source_array {
    const char *name;
    size_t line;
    bool is_assembler;
    unsigned element_size; // 0 if its type is no integer that we know
    uint64_t count;        // as declared, or else of its values
    trw_span count_span;   // between the square brackets, or in the comment after ".global"
    size_t after_previous; // the end of the statement before it
    trw_token first;       // after the opening brace, or the first directive
    size_t end;

    trw_bytes bytes; // of the values that are there, little-endian
    uint64_t value_count;
    const char *problem; // why they are of no use
    const char *doubt;   // what a compiler would warn of

    size_t heading; // or TRW_ABSENT
} trw_source_array;

typedef struct trw_array_file {
    trw_bytes text;
    TRW_LIST(trw_source_array) arrays;
    TRW_LIST(trw_heading) headings;
    trw_map arrays_by_name;
} trw_array_file;

// For a probe: what stands before the first token of a file, or of an empty text if it is no text.
trw_token trw_candidate_text(trw_task *task, const trw_candidate *file);

TRW_MUST_USE bool trw_read_array_file(trw_task *task, const trw_source *source,
                                      trw_array_file *file);

// The last array of that name, or NULL.
const trw_source_array *trw_array_named(const trw_array_file *file, const char *name);

static inline const trw_source_array *trw_part_of(const trw_array_file *file,
                                                  const trw_heading *heading, trw_part part)
{
    return heading->arrays[part] == TRW_ABSENT ? NULL : &file->arrays.items[heading->arrays[part]];
}

// As a compiler sees it, with the zeros after the last value.
static inline uint64_t trw_array_size(const trw_source_array *array)
{
    return array->is_assembler ? array->bytes.size : array->count * array->element_size;
}

// Fails with the array's problem, or warns of its doubt.
TRW_MUST_USE bool trw_check_array(trw_task *task, const trw_source_array *array);
// A copy of `size` of the bytes, which are the array's own or came of it. Those that it lacks are
// zeros, with a warning.
TRW_MUST_USE uint8_t *trw_take_bytes(trw_task *task, const trw_source_array *array, trw_bytes bytes,
                                     uint64_t size);

// ---- For writers ----

typedef struct trw_value {
    trw_span span;
    unsigned size;
    uint32_t number;
} trw_value;

typedef TRW_LIST(trw_value) trw_values;

trw_values trw_locate_values(trw_task *task, const trw_source_array *array);

#endif
