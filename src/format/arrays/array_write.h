// Changes numbers in source text, and leaves its types, line ends, layout and comments alone.

#ifndef TRW_FORMAT_ARRAYS_ARRAY_WRITE_H
#define TRW_FORMAT_ARRAYS_ARRAY_WRITE_H

#include "base/buffer.h"
#include "format/arrays/arrays.h"
#include "tree/edit.h"

// The text of one file, changed in the name of an edit. Failures are the task's.
typedef struct trw_source_text_editor {
    trw_task *task;
    trw_edit *edit;
    const trw_node *node;
    const trw_array_file *file;
} trw_source_text_editor;

// The first that the text has.
const char *trw_line_end(trw_bytes text);

void trw_insert_text(const trw_source_text_editor *editor, size_t offset, const char *text);
// Leaves an empty span alone.
void trw_replace_number(const trw_source_text_editor *editor, trw_span span, uint64_t number);

// Lines as grit lays them out, each after a line end. The last value has no comma.
void trw_put_values(trw_buffer *out, const trw_source_array *style, const char *line_end,
                    trw_bytes bytes);

// Makes the array start with these bytes. It never shrinks, and it grows by whole words. Gives its
// size afterwards.
uint64_t trw_store_array(const trw_source_text_editor *editor, const trw_source_array *array,
                         trw_bytes bytes);

// What an edit has made of a heading's figures. Those that are 0 are as they were.
typedef struct trw_heading_change {
    uint64_t sizes[TRW_PART_COUNT];
    uint64_t tile_count;
    uint32_t width, height;
} trw_heading_change;

// Updates the comment, and in the .h file beside this one its copy, the declarations and NAMELen.
void trw_update_heading(const trw_source_text_editor *editor, const trw_heading *heading,
                        const trw_heading_change *change);

#endif
