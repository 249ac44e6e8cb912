// For a writer that stores some changes of a kind, and not all.

#ifndef TRW_FIT_MODEL_REFUSAL_H
#define TRW_FIT_MODEL_REFUSAL_H

#include "base/text.h"
#include "fit/model/changes.h"

#define TRW_CANNOT_GO_BACK "That cannot go back into this format: undo it, or leave it out with"

static inline bool trw_refuse_change(trw_task *task, const trw_model_change *change)
{
    unsigned kind = 0;
    while (change->what >> kind > 1)
        kind++;
    return trw_fail(task, TROWEL_REFUSED, "%s. " TRW_CANNOT_GO_BACK " --ignore %s",
                    trw_printable(task, change->text), trw_change_kind_names[kind]);
}

#endif
