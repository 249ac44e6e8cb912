// Edits go back into an export's arrays, whether those are text or the chunks of a GRF.

#ifndef TRW_FORMAT_ARRAYS_EXPORT_WRITE_H
#define TRW_FORMAT_ARRAYS_EXPORT_WRITE_H

#include "format/arrays/export_layout.h"

// What the edits make of the arrays under one heading.
typedef struct trw_changed_block {
    const trw_node *node;
    const trw_array_file *file;
    const trw_heading *heading;
    trw_edit *edit;                  // the last that concerns it
    trw_bytes parts[TRW_PART_COUNT]; // packed as they were; empty if they stay
    uint64_t tile_count;             // if it has grown
} trw_changed_block;

typedef TRW_LIST(trw_changed_block) trw_changed_blocks;

// The `picture` hook. It only fits the edit.
bool trw_write_export(trw_task *task, const trw_file *file, trw_edit *edit);
// For `rebuild`, which stores them. Failures are the task's.
trw_changed_blocks trw_edit_blocks(trw_task *task, const trw_edits *edits);

#endif
