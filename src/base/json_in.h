// Reading JSON, through cJSON.

#ifndef TRW_BASE_JSON_IN_H
#define TRW_BASE_JSON_IN_H

#include <cjson/cJSON.h>

#include "base/task.h"

// A tree that lasts as long as the task. NULL on failure, whose message gives the line.
TRW_MUST_USE const cJSON *trw_json_parse(trw_task *task, trw_bytes text);
// A value as JSON again, on one line. "" on failure.
const char *trw_json_compact(trw_task *task, const cJSON *value);

static inline const cJSON *trw_json_get(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

// NULL unless the key holds a string.
static inline const char *trw_json_get_text(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(trw_json_get(object, key));
}

#endif
