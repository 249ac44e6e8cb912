#include "fit/model/match_animations.h"

#include <string.h>

#include "fit/model/names.h"

enum { LONGEST_NAME = 255 };

static uint32_t find_namesake(trw_task *task, const trw_name_index *names, const char *name)
{
    uint32_t found = trw_look_up_name(names, name);
    for (size_t length = TRW_MIN(strlen(name), LONGEST_NAME); found == TRW_NONE && length-- > 0;) {
        if (name[length] == '_')
            found = trw_look_up_name(names, trw_copy_text(task, name, length));
    }
    return found;
}

// The armature may have been renamed since its actions were named.
static trw_naming naming_of(const trw_name_index *objects, const char *old, const char *name)
{
    size_t length = old ? strlen(old) : 0;
    if (!old || strcmp(old, name) == 0)
        return TRW_SAME_NAME;
    const char *object =
        strncmp(old, name, length) == 0 && name[length] == '_' ? name + length + 1 : NULL;
    if (object && trw_map_get(&objects->whole, trw_hash(object, strlen(object))) != TRW_ABSENT)
        return TRW_AFTER_OBJECT;
    bool is_numbered = object && (trw_look_up_name(objects, object) != TRW_NONE ||
                                  trw_is_same_name("Armature", object));
    return is_numbered || trw_is_same_name(old, name) ? TRW_NUMBERED : TRW_OTHER_NAME;
}

// Those that are named after objects follow the successor as its parts.
static void choose_successors(trw_task *task, trw_animation_match *all, uint32_t count)
{
    trw_map best = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (all[i].naming == TRW_OTHER_NAME)
            continue;
        size_t rival = trw_map_add(task, &best, all[i].old, i);
        if (rival == TRW_ABSENT)
            return;
        if (rival != i && all[i].naming < all[rival].naming)
            continue;
        if (rival == i || all[i].naming > all[rival].naming) {
            all[rival].is_successor = false;
            all[i].is_successor = true;
            trw_map_set(task, &best, all[i].old, i);
        } else if (all[i].naming != TRW_AFTER_OBJECT) {
            all[rival].is_successor = false;
        }
    }
    for (uint32_t i = 0; i < count && trw_ok(task); i++) {
        if (all[i].naming != TRW_AFTER_OBJECT || all[i].is_successor)
            continue;
        trw_animation_match *first = &all[trw_map_get(&best, all[i].old)];
        all[i].next_part = first->next_part;
        first->next_part = i;
    }
}

trw_animation_match *trw_match_animations(trw_task *task, const trw_model *old,
                                          const trw_model *edited)
{
    trw_name_index names = {0};
    trw_name_index objects = {0};
    for (uint32_t i = 0; i < old->animations.count; i++)
        trw_index_name(task, &names, old->animations.items[i].name, i);
    for (uint32_t i = 0; i < edited->objects.count; i++)
        trw_index_name(task, &objects, edited->objects.items[i].name, i);
    trw_animation_match *all = trw_new(task, trw_animation_match, edited->animations.count);
    for (size_t i = 0; all && i < edited->animations.count; i++) {
        const char *name = edited->animations.items[i].name;
        all[i] = (trw_animation_match){find_namesake(task, &names, name), .next_part = TRW_NONE};
        if (all[i].old != TRW_NONE)
            all[i].naming = naming_of(&objects, old->animations.items[all[i].old].name, name);
    }
    if (all)
        choose_successors(task, all, (uint32_t)edited->animations.count);
    return trw_ok(task) ? all : NULL;
}
