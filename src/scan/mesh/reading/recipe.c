#include "scan/mesh/reading/recipe.h"

const char *const trw_drawing_names[] = {"strips", "triangles", "fans",    "quads",
                                         "tagged", "points",    "nothing", NULL};
const char *const trw_flag_meaning_names[] = {"skip", "start", "end", "lead", NULL};

trw_rules *trw_rules_for(const trw_recipe *recipe, const char *key)
{
    size_t index = trw_map_get(&recipe->by_key, trw_hash(key, strlen(key)));
    // A reading names arrays that it takes for granted, so a hash alone will not do.
    return index != TRW_ABSENT && strcmp(recipe->layouts.items[index]->key, key) == 0
               ? recipe->layouts.items[index]
               : NULL;
}

trw_rules *trw_add_rules(trw_task *task, trw_recipe *recipe, const trw_rules *rules)
{
    size_t length = strlen(rules->key);
    trw_rules *copy = trw_copy(task, rules, sizeof *rules);
    bool is_added =
        copy && (copy->key = trw_copy(task, rules->key, length + 1)) &&
        trw_append(task, &recipe->layouts, copy) &&
        trw_map_set(task, &recipe->by_key, trw_hash(rules->key, length), recipe->layouts.count - 1);
    return is_added ? copy : NULL;
}
