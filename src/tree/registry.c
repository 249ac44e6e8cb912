#include "tree/registry.h"

#include "base/text.h"

#define FORMAT(name) extern const trw_format trw_format_##name;
#include "tree/format_list.h"
#undef FORMAT

const trw_format *const trw_formats[] = {
#define FORMAT(name) &trw_format_##name,
#include "tree/format_list.h" // NOLINT(readability-duplicate-include)
#undef FORMAT
    NULL,
};

const trw_format *trw_format_named(const char *name)
{
    const trw_format *const *each = trw_formats;
    while (*each && !trw_same_ignoring_case((*each)->name, name))
        each++;
    return *each;
}

const trw_format *trw_fallback_format(void)
{
    const trw_format *const *each = trw_formats;
    while (*each && !(*each)->is_fallback)
        each++;
    return *each;
}

static trw_confidence ask(trw_task *task, const trw_format *format, trw_candidate file)
{
    trw_task attempt = trw_task_begin(task);
    attempt.trace = NULL;
    file.head = trw_reader_for(&attempt, file.head);
    trw_confidence confidence = format->probe(&attempt, &file);
    trw_task_end(&attempt);
    if (attempt.status == TROWEL_NO_MEMORY || attempt.status == TROWEL_SYSTEM)
        trw_set_failure(task, attempt.status, "%s", attempt.message);
    return trw_ok(&attempt) ? confidence : TRW_NOT_MINE;
}

const trw_format *trw_recognise(trw_task *task, trw_candidate file)
{
    const trw_format *best = NULL;
    unsigned best_rank = 0;
    file.head =
        trw_reader_load(task, file.source, 0, TRW_MIN(file.source->size, TRW_HEAD_SIZE), "start");
    for (const trw_format *const *each = trw_formats; *each && trw_ok(task); each++) {
        trw_confidence confidence = (*each)->probe ? ask(task, *each, file) : TRW_NOT_MINE;
        if (confidence == TRW_NOT_MINE)
            continue;
        unsigned rank = 2 * confidence + trw_has_extension(file.name, (*each)->extensions);
        if (rank > best_rank) {
            best = *each;
            best_rank = rank;
        }
    }
    return trw_ok(task) ? best : NULL;
}
