#include "scan/recipe_item.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text.h"

trw_recipe_item trw_item_member(trw_recipe_item object, const char *key)
{
    const cJSON *json = cJSON_GetObjectItem(object.json, key);
    object.json = cJSON_IsNull(json) ? NULL : json;
    object.path = trw_format_text(object.task, "%s%s%s", object.path, *object.path ? "." : "", key);
    return object;
}

trw_recipe_item trw_item_required(trw_recipe_item object, const char *key)
{
    trw_recipe_item found = trw_item_member(object, key);
    if (!found.json)
        (void)trw_item_mistake(object, "\"%s\" is missing", key);
    return found;
}

trw_recipe_item trw_item_element(trw_recipe_item array, const cJSON *json, size_t index)
{
    return (trw_recipe_item){
        array.task, json, trw_format_text(array.task, "%s[%zu]", array.path, index), array.layout};
}

const cJSON *trw_item_first(trw_recipe_item array)
{
    if (!cJSON_IsArray(array.json))
        (void)trw_item_mistake(array, "must be %s", "a list in square brackets");
    return array.json && trw_ok(array.task) ? array.json->child : NULL;
}

bool trw_item_is_object(trw_recipe_item object, const char *keys)
{
    if (object.json && !cJSON_IsObject(object.json))
        return trw_item_mistake(object, "must be an object with some of the keys: %s", keys);
    for (const cJSON *child = object.json ? object.json->child : NULL; child; child = child->next) {
        const char *key = trw_printable(object.task, child->string);
        if (strchr(key, ' ') || !(trw_is_listed(key, keys) || trw_is_listed(key, "note")))
            return trw_item_mistake(object, "no key is called \"%.40s\"; there are: %s", key, keys);
        if (cJSON_GetObjectItem(object.json, child->string) != child)
            return trw_item_mistake(object, "\"%s\" is given twice", key);
    }
    return object.json != NULL;
}

int64_t trw_item_integer(trw_recipe_item at, int64_t usual, int64_t least, int64_t most)
{
    if (!at.json)
        return usual;
    double value = cJSON_GetNumberValue(at.json);
    const char *text = cJSON_GetStringValue(at.json);
    if (text && *text) {
        char *end;
        value = (double)strtoll(text, &end, strpbrk(text, "xX") ? 16 : 10);
        value = *end ? NAN : value;
    }
    if (value >= (double)least && value <= (double)most && value == floor(value))
        return (int64_t)value;
    (void)trw_item_mistake(at, "must be a whole number from %" PRId64 " to %" PRId64, least, most);
    return usual;
}

bool trw_item_is_true(trw_recipe_item at)
{
    if (at.json && !cJSON_IsBool(at.json))
        return trw_item_mistake(at, "must be %s", "true or false, without quotes");
    return cJSON_IsTrue(at.json);
}

unsigned trw_item_choice(trw_recipe_item at, const char *const *names, unsigned usual)
{
    const char *text = cJSON_GetStringValue(at.json);
    trw_buffer list = {.task = at.task};
    for (unsigned i = 0; at.json && names[i]; i++) {
        if (text && trw_same_ignoring_case(text, names[i]))
            return i;
        trw_put_format(&list, "%s\"%s\"", i == 0 ? "" : names[i + 1] ? ", " : " or ", names[i]);
    }
    if (at.json)
        (void)trw_item_mistake(at, "must be %s", trw_buffer_text(&list));
    return usual;
}

const char *trw_item_text(trw_task *task, trw_recipe_item at)
{
    const char *text = cJSON_GetStringValue(at.json);
    if (text && *text)
        return trw_format_text(task, "%s", text);
    if (at.json)
        (void)trw_item_mistake(at, "must be %s", "some text in quotes");
    return NULL;
}

bool trw_recipe_names_file(trw_task *task, const char *glob, uint64_t size, const trw_node *file)
{
    if (size && size != trw_node_size(file))
        return false;
    for (size_t end = strlen(glob); file; file = trw_node_parent(file)) {
        size_t start = end;
        while (start > 0 && !trw_is_slash(glob[start - 1]))
            start--;
        const char *part =
            glob[end] ? trw_copy_text(task, glob + start, end - start) : glob + start;
        // A file's own name may hold brackets.
        if (!trw_same_ignoring_case(part, trw_node_name(file)) &&
            !trw_glob_matches(part, trw_node_name(file)))
            return false;
        if (start <= 1)
            return true;
        end = start - 1;
    }
    return false;
}
