#include "format/twinsanity/draft.h"

#include "format/twinsanity/sections_write.h"

typedef struct trw_twin_copy {
    const trw_twin_item *item;
    trw_buffer bytes;
} copy;

static uint64_t key_of(trw_change_kind what, uint32_t index)
{
    return (uint64_t)what << 32 | index;
}

trw_twin_draft trw_twin_start_draft(trw_task *task, trw_edit *edit)
{
    trw_twin_draft draft = {task, edit, edit->file->state, .build = edit->model.old.origin};
    for (size_t i = 0; i < edit->model.changes.count; i++) {
        const trw_model_change *change = &edit->model.changes.items[i];
        trw_map_add(task, &draft.first_changes, key_of(change->what, change->index), i);
        trw_map_add(task, &draft.first_changes, key_of(change->what, TRW_NONE), i);
    }
    return draft;
}

trw_buffer *trw_twin_bytes_of(trw_twin_draft *draft, const trw_twin_item *item)
{
    trw_task *task = draft->task;
    size_t at = trw_map_add(task, &draft->by_item, (uintptr_t)item, draft->copies.count);
    if (at == draft->copies.count) {
        trw_reader old = trw_twin_load(task, item);
        copy made = {item, {.task = task}};
        trw_put(&made.bytes, old.data, old.size);
        trw_append(task, &draft->copies, trw_copy(task, &made, sizeof made));
    }
    return trw_ok(task) ? &draft->copies.items[at]->bytes : NULL;
}

bool trw_twin_has_copy(const trw_twin_draft *draft, const trw_twin_item *item)
{
    return trw_map_get(&draft->by_item, (uintptr_t)item) != TRW_ABSENT;
}

bool trw_twin_require_own(const trw_twin_draft *draft, const trw_twin_item *item)
{
    return item->chunk == draft->chunk ||
           trw_fail(draft->task, TROWEL_REFUSED, "it is stored in %s; edit it there",
                    item->chunk->file->name);
}

const trw_model_change *trw_twin_first_change(const trw_twin_draft *draft, trw_change_kind what,
                                              uint32_t index)
{
    size_t at = trw_map_get(&draft->first_changes, key_of(what, index));
    return at == TRW_ABSENT ? NULL : &draft->edit->model.changes.items[at];
}

void trw_twin_add_note(const trw_twin_draft *draft, const char *note)
{
    const char **notes = &draft->edit->note;
    if (!*notes)
        *notes = note;
    else if (!strstr(*notes, note))
        *notes = trw_format_text(draft->task, "%s; %s", *notes, note);
}

bool trw_twin_store_draft(const trw_twin_draft *draft)
{
    for (size_t i = 0; i < draft->copies.count && trw_ok(draft->task); i++) {
        const copy *each = draft->copies.items[i];
        trw_twin_replace_item(draft->task, draft->edit, each->item, trw_buffer_bytes(&each->bytes));
    }
    return trw_ok(draft->task);
}
