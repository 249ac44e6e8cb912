#include "tree/registry.h"

#include "base/text.h"

const trw_format *trw_format_named(const trw_registry *registry, const char *name)
{
    const trw_format *const *each = registry->formats;
    while (*each && !trw_same_ignoring_case((*each)->name, name))
        each++;
    return *each;
}

static trw_confidence ask(trw_task *task, const trw_format *format, trw_candidate file)
{
    uint64_t version = task->options->scanner_version;
    if (version && version < format->since_version)
        return TRW_NOT_MINE;
    trw_task attempt = trw_task_begin(task);
    attempt.trace = NULL;
    file.head = trw_reader_for(&attempt, file.head);
    trw_confidence confidence = format->probe(&attempt, &file);
    return trw_task_abandon(task, &attempt) ? confidence : TRW_NOT_MINE;
}

const trw_format *trw_recognise(trw_task *task, const trw_registry *registry, trw_candidate file)
{
    const trw_format *best = NULL;
    unsigned best_rank = 0;
    file.head =
        trw_reader_load(task, file.source, 0, TRW_MIN(file.source->size, TRW_HEAD_SIZE), "start");
    for (const trw_format *const *each = registry->formats; *each && trw_ok(task); each++) {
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
