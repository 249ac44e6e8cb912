// Crash Twinsanity: replaces and adds a chunk's items, and keeps its section tables in step.

#ifndef TRW_FORMAT_TWINSANITY_SECTIONS_WRITE_H
#define TRW_FORMAT_TWINSANITY_SECTIONS_WRITE_H

#include "format/twinsanity/sections.h"
#include "tree/edit.h"

bool trw_twin_holds(trw_task *task, const trw_twin_item *item, trw_bytes bytes);

// These take the edit's own chunk or its other half.
bool trw_twin_replace_item(trw_task *task, trw_edit *edit, const trw_twin_item *item,
                           trw_bytes bytes);
// It comes last in the list. If several edits add one id, it is stored once.
bool trw_twin_add_item(trw_task *task, trw_edit *edit, const trw_twin_item *list, uint32_t id,
                       trw_bytes bytes);
// Gives its id, or 0 on failure. Chunks that are loaded together share their graphics by id, so
// that is made from the bytes: equal items get the same one, and others hardly ever do.
uint32_t trw_twin_add_graphics(trw_task *task, trw_edit *edit, trw_twin_kind kind, trw_bytes bytes);

// The chunk's hooks.
bool trw_twin_rebuild_chunk(trw_task *task, const trw_file *file, const trw_edits *edits);
bool trw_twin_update_tables(trw_task *task, const trw_file *file, const trw_patches *given,
                            trw_patches *applied);

#endif
