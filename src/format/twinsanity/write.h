// Crash Twinsanity: the hooks that put edits back.

#ifndef TRW_FORMAT_TWINSANITY_WRITE_H
#define TRW_FORMAT_TWINSANITY_WRITE_H

#include "format/twinsanity/sections.h"
#include "tree/edit.h"

// For a picture of a PSM, PTC or font. The texture keeps its header and its size.
bool trw_twin_write_picture(trw_task *task, const trw_file *file, trw_edit *edit);
// For a chunk's textures, and for a bare one. These may change size.
bool trw_twin_write_texture(trw_task *task, const trw_file *file, trw_edit *edit);
// For a chunk's models, and for a bare one.
bool trw_twin_write_model(trw_task *task, const trw_file *file, trw_edit *edit);
// Brings the section tables in step with the items' new sizes.
bool trw_twin_rebuild_chunk(trw_task *task, const trw_file *file, const trw_edits *edits);

// What those hooks leave in edit->data.
typedef struct trw_twin_replacement {
    const trw_twin_item *item;
    trw_bytes bytes;
} trw_twin_replacement;

typedef TRW_LIST(trw_twin_replacement) trw_twin_replacements;

// Replaces items or whole sections of the chunk's other half, and mends its tables.
TRW_MUST_USE bool trw_twin_replace_in_sibling(trw_task *task, trw_edit *edit,
                                              const trw_twin_replacements *replaced);

#endif
