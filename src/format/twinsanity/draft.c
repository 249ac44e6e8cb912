#include "format/twinsanity/draft.h"

#include "format/twinsanity/sections_write.h"

typedef struct trw_twin_copy {
    const trw_twin_item *item;
    trw_buffer bytes;
} copy;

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
    const trw_model_edit *model = &draft->edit->model;
    for (size_t i = 0; i < model->changes.count; i++) {
        const trw_model_change *change = &model->changes.items[i];
        if (change->what == what && (index == TRW_NONE || change->index == index))
            return change;
    }
    return NULL;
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
