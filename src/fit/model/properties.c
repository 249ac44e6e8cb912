#include "fit/model/properties.h"

#include <math.h>
#include <string.h>

#include "base/json.h"
#include "base/json_in.h"

static const cJSON *parse(trw_task *task, const char *text)
{
    return text ? trw_json_parse(task, (trw_bytes){(const uint8_t *)text, strlen(text)}) : NULL;
}

// Blender may turn truth values into numbers.
static double number_of(const cJSON *value)
{
    return cJSON_IsBool(value) ? cJSON_IsTrue(value) : cJSON_GetNumberValue(value);
}

typedef struct pair {
    const cJSON *old, *edited;
} pair;

static bool is_same_value(trw_task *task, const cJSON *old, const cJSON *edited)
{
    TRW_LIST(pair) pending = {0};
    trw_append(task, &pending, (pair){old, edited});
    while (pending.count) {
        pair next = pending.items[--pending.count];
        if (!next.old)
            return false;
        if (!next.edited->child) {
            double was = number_of(next.old);
            if (!(fabs(number_of(next.edited) - was) <= 1e-6 * fabs(was)) &&
                !cJSON_Compare(next.old, next.edited, true))
                return false;
        }
        const cJSON *in_order = next.old->child;
        for (const cJSON *each = next.edited->child; each; each = each->next) {
            trw_append(
                task, &pending,
                (pair){each->string ? trw_json_get(next.old, each->string) : in_order, each});
            in_order = in_order ? in_order->next : NULL;
        }
        if (in_order && cJSON_IsArray(next.edited))
            return false;
    }
    return true;
}

const char *trw_find_changed_property(trw_task *task, const char *old, const char *edited)
{
    trw_task scratch = trw_task_begin(task);
    const cJSON *now = parse(&scratch, edited);
    const cJSON *was = now ? parse(&scratch, old) : NULL;
    const char *name = NULL;
    for (const cJSON *each = now ? now->child : NULL; each && !name; each = each->next) {
        if (!is_same_value(&scratch, trw_json_get(was, each->string), each))
            name = trw_format_text(task, "%s", each->string);
    }
    trw_task_join(task, &scratch);
    return name;
}

const char *trw_changed_properties(trw_task *task, const char *old, const char *edited)
{
    const cJSON *now = parse(task, edited);
    const cJSON *was = parse(task, old);
    trw_buffer json = {.task = task};
    trw_json_open_object(&json, NULL);
    for (const cJSON *each = now ? now->child : NULL; each; each = each->next) {
        if (!is_same_value(task, trw_json_get(was, each->string), each))
            trw_json_raw(&json, each->string, trw_json_compact(task, each));
    }
    trw_json_close_object(&json);
    return trw_buffer_text(&json);
}

size_t trw_count_same_properties(trw_task *task, const char *old, const char *edited)
{
    trw_task scratch = trw_task_begin(task);
    const cJSON *now = parse(&scratch, edited);
    const cJSON *was = now ? parse(&scratch, old) : NULL;
    size_t count = 0;
    for (const cJSON *each = now ? now->child : NULL; each; each = each->next)
        count += is_same_value(&scratch, trw_json_get(was, each->string), each);
    trw_task_join(task, &scratch);
    return count;
}
