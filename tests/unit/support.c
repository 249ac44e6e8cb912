#include "support.h"

#include <stdlib.h>
#include <string.h>

int begin_task(void **state)
{
    trw_task *task = malloc(sizeof *task);
    if (!task)
        return 1;
    *task = trw_task_begin(NULL);
    *state = task;
    return 0;
}

int end_task(void **state)
{
    trw_task_end(*state);
    free(*state);
    return 0;
}

void assert_ok(const trw_task *task)
{
    if (!trw_ok(task))
        fail_msg("the task failed: %s", task->message);
}

void assert_failure(trw_task *task, trowel_status status, const char *words)
{
    assert_int_equal(task->status, status);
    if (!strstr(task->message, words))
        fail_msg("\"%s\" is not in \"%s\"", words, task->message);
    task->status = TROWEL_OK;
}
