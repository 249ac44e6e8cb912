// Crash Twinsanity: the items that the edit of one model changes. Several steps may change one
// item, so each works on a copy, and all are stored at the end.

#ifndef TRW_FORMAT_TWINSANITY_DRAFT_H
#define TRW_FORMAT_TWINSANITY_DRAFT_H

#include "base/buffer.h"
#include "format/twinsanity/build.h"
#include "tree/edit.h"

typedef struct trw_twin_draft {
    trw_task *task;
    trw_edit *edit;
    const trw_twin_chunk *chunk;
    const trw_twin_build *build; // of the old model
    TRW_LIST(struct trw_twin_copy *) copies;
    trw_map by_item;
    trw_map first_changes;
} trw_twin_draft;

trw_twin_draft trw_twin_start_draft(trw_task *task, trw_edit *edit);

// The item's bytes so far, to change or to replace. NULL on failure.
TRW_MUST_USE trw_buffer *trw_twin_bytes_of(trw_twin_draft *draft, const trw_twin_item *item);
bool trw_twin_has_copy(const trw_twin_draft *draft, const trw_twin_item *item);
// Refuses an item that the model only borrows from another file.
TRW_MUST_USE bool trw_twin_require_own(const trw_twin_draft *draft, const trw_twin_item *item);
// The edit's first change of that kind, to that index or, with TRW_NONE, to any; or NULL.
const trw_model_change *trw_twin_first_change(const trw_twin_draft *draft, trw_change_kind what,
                                              uint32_t index);
// Adds to what the list of changes says of the edit.
void trw_twin_add_note(const trw_twin_draft *draft, const char *note);

TRW_MUST_USE bool trw_twin_store_draft(const trw_twin_draft *draft);

#endif
