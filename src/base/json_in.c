#include "base/json_in.h"

#include <string.h>

#include "base/threads.h"

static void delete_tree(void *tree)
{
    cJSON_Delete(tree);
}

const cJSON *trw_json_parse(trw_task *task, trw_bytes text)
{
    // cJSON keeps its last error in a global.
    static trw_lock lock = TRW_STATIC_LOCK_INIT;
    char *copy = trw_allocate(task, (uint64_t)text.size + 1, 1);
    if (!copy)
        return NULL;
    if (text.size)
        memcpy(copy, text.data, text.size);
    const char *end = copy;
    trw_lock_acquire(&lock);
    cJSON *tree = cJSON_ParseWithOpts(copy, &end, true);
    trw_lock_release(&lock);
    if (tree)
        return trw_defer(task, delete_tree, tree) ? tree : NULL;

    size_t line = 1;
    for (const char *at = copy; at < end; at++)
        line += *at == '\n';
    trw_set_failure(task, TROWEL_BROKEN, "line %zu is not valid JSON, near \"%.*s\"", line,
                    (int)TRW_MIN(strcspn(end, "\r\n"), 24), end);
    return NULL;
}

const char *trw_json_compact(trw_task *task, const cJSON *value)
{
    char *text = cJSON_PrintUnformatted(value);
    if (!text)
        trw_set_failure(task, TROWEL_NO_MEMORY, "out of memory");
    return text && trw_defer(task, cJSON_free, text) ? text : "";
}
