#include "scan/trailing.h"

enum { MIN_FIND_SIZE = 48 };

bool trw_scan_trailing_bytes(trw_task *task, trw_file *file, uint64_t end)
{
    bool may_go_on =
        trw_ok(task) || task->status == TROWEL_BROKEN || task->status == TROWEL_UNSUPPORTED;
    if (!may_go_on || task->options->no_scan || !trw_fits(end, MIN_FIND_SIZE, file->source->size))
        return trw_ok(task);

    trw_task failure = trw_task_begin(task);
    if (!trw_ok(task))
        trw_set_failure(&failure, task->status, "%s", task->message);
    trw_clear_failure(task);
    trw_scan *scan = trw_scan_file(task, file, (trw_scan_request){.offset = end});
    for (size_t i = 0; scan && i < scan->finds.count; i++)
        trw_list_find(task, file, &scan->finds.items[i], NULL);
    if (scan && scan->finds.count > 0)
        trw_report_and_continue(&failure);
    return trw_task_join(task, &failure);
}
