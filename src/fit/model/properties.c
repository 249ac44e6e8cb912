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

// `other` is a second value that `edited` may have, or NULL.
typedef struct pair {
    const cJSON *old, *other, *edited;
} pair;

static bool is_same_leaf(const cJSON *old, const cJSON *edited)
{
    double was = number_of(old);
    return fabs(number_of(edited) - was) <= 1e-6 * fabs(was) || cJSON_Compare(old, edited, true);
}

static const cJSON *next_of(const cJSON *item)
{
    return item ? item->next : NULL;
}

static bool is_either_value(trw_task *task, pair whole)
{
    TRW_LIST(pair) pending = {0};
    trw_append(task, &pending, whole);
    while (pending.count) {
        pair next = pending.items[--pending.count];
        if (!next.edited->child && !is_same_leaf(next.old, next.edited) &&
            !is_same_leaf(next.other, next.edited))
            return false;
        const cJSON *old = next.old ? next.old->child : NULL;
        const cJSON *other = next.other ? next.other->child : NULL;
        for (const cJSON *each = next.edited->child; each; each = each->next) {
            const char *key = each->string;
            trw_append(
                task, &pending,
                key ? (pair){trw_json_get(next.old, key), trw_json_get(next.other, key), each}
                    : (pair){old, other, each});
            old = next_of(old);
            other = next_of(other);
        }
        if (old && cJSON_IsArray(next.edited))
            return false;
    }
    return true;
}

static bool is_same_value(trw_task *task, const cJSON *old, const cJSON *edited)
{
    return is_either_value(task, (pair){old, NULL, edited});
}

bool trw_holds_properties(trw_task *task, const char *old, const char *edited, const char *stored)
{
    trw_task scratch = trw_task_begin(task);
    pair all = {parse(&scratch, stored), parse(&scratch, old), parse(&scratch, edited)};
    bool holds = !all.edited || !all.edited->child || is_either_value(&scratch, all);
    return trw_task_join(task, &scratch) && holds;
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
