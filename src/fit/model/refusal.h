// For where some changes of a kind can be stored, and not all.

#ifndef TRW_FIT_MODEL_REFUSAL_H
#define TRW_FIT_MODEL_REFUSAL_H

#include "base/text.h"
#include "fit/model/changes.h"

#define TRW_CANNOT_GO_BACK "That cannot go back into this format: undo it, or leave it out with"

// Says that `fitted` holds the change that was added last.
static inline void trw_mark_fitted(trw_task *task, trw_model_edit *edit)
{
    if (trw_ok(task))
        edit->changes.items[trw_last(edit->changes)].details = 1;
}

// The same, for a change that only a writer with these bits in its `stores` can take.
static inline void trw_mark_fitted_for(trw_task *task, trw_model_edit *edit, unsigned needs)
{
    trw_mark_fitted(task, edit);
    if (trw_ok(task))
        edit->changes.items[trw_last(edit->changes)].needs = needs;
}

static inline bool trw_refuse_change(trw_task *task, const trw_model_change *change)
{
    unsigned kind = 0;
    while (change->what >> kind > 1)
        kind++;
    return trw_fail(task, TROWEL_REFUSED, "%s. " TRW_CANNOT_GO_BACK " --ignore %s",
                    trw_printable(task, change->text), trw_change_kind_names[kind]);
}

// Refuses the first change that `fitted` does not hold.
static inline bool trw_require_fitted(trw_task *task, const trw_model_edit *edit)
{
    for (size_t i = 0; i < edit->changes.count; i++) {
        if (!edit->changes.items[i].details && !edit->changes.items[i].placement)
            return trw_refuse_change(task, &edit->changes.items[i]);
    }
    return true;
}

#endif
