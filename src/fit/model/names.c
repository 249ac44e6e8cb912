#include "fit/model/names.h"

#include <string.h>

enum { SUFFIX_LENGTH = 4, SURE_LENGTH = 56 }; // what remains of any name, with a suffix, in UTF-8

void trw_index_name(trw_task *task, trw_name_index *index, const char *name, uint32_t number)
{
    name = name ? name : "";
    size_t length = strlen(name);
    trw_map_add(task, &index->whole, trw_hash(name, length), number);
    if (length >= SURE_LENGTH)
        trw_map_add(task, &index->cut, trw_hash(name, SURE_LENGTH), number);
}

static size_t length_without_suffix(const char *name)
{
    const char *dot = strrchr(name, '.');
    size_t length = dot ? strlen(dot) : 0;
    bool is_suffix = length >= SUFFIX_LENGTH && strspn(dot + 1, "0123456789") == length - 1;
    return strlen(name) - (is_suffix ? length : 0);
}

uint32_t trw_look_up_name(const trw_name_index *index, const char *name)
{
    name = name ? name : "";
    size_t found = trw_map_get(&index->whole, trw_hash(name, strlen(name)));
    if (found == TRW_ABSENT)
        found = trw_map_get(&index->whole, trw_hash(name, length_without_suffix(name)));
    if (found == TRW_ABSENT && strlen(name) >= SURE_LENGTH)
        found = trw_map_get(&index->cut, trw_hash(name, SURE_LENGTH));
    return found == TRW_ABSENT ? TRW_NONE : (uint32_t)found;
}

bool trw_is_same_name(const char *old, const char *edited)
{
    if (!old)
        return false;
    size_t length = strlen(old);
    if (length >= SURE_LENGTH)
        return strncmp(old, edited, SURE_LENGTH) == 0;
    return strncmp(old, edited, length) == 0 &&
           (!edited[length] || length_without_suffix(edited) == length);
}
