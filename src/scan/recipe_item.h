// Reads a recipe's JSON. A mistake fails the item's task, and names the keys that lead to it.

#ifndef TRW_SCAN_RECIPE_ITEM_H
#define TRW_SCAN_RECIPE_ITEM_H

#include "base/json_in.h"
#include "tree/node.h"

#define TRW_MAX_ITEM_OFFSET (INT64_C(1) << 53) // the last whole number that JSON holds exactly

// A value of the recipe, which may be absent.
typedef struct trw_recipe_item {
    trw_task *task;
    const cJSON *json;
    const char *path;
    const struct trw_batch *layout; // within a layout: its arrays, with nothing but their types
} trw_recipe_item;

#define trw_item_mistake(at, format, ...)                                                          \
    trw_fail((at).task, TROWEL_BROKEN, "%s: " format, *(at).path ? (at).path : "at the top",       \
             __VA_ARGS__)

trw_recipe_item trw_item_member(trw_recipe_item object, const char *key);
trw_recipe_item trw_item_required(trw_recipe_item object, const char *key);
// False if it is absent. `keys` has spaces between them; any object may have a "note" for people.
bool trw_item_is_object(trw_recipe_item object, const char *keys);

const cJSON *trw_item_first(trw_recipe_item array);
trw_recipe_item trw_item_element(trw_recipe_item array, const cJSON *json, size_t index);

int64_t trw_item_integer(trw_recipe_item at, int64_t usual, int64_t least, int64_t most);
bool trw_item_is_true(trw_recipe_item at);
unsigned trw_item_choice(trw_recipe_item at, const char *const *names, unsigned usual);
const char *trw_item_text(trw_task *task, trw_recipe_item at); // a copy in `task`, or NULL

// Whether an entry's "file" and "file_size", which may be 0, are for this file.
bool trw_recipe_names_file(trw_task *task, const char *glob, uint64_t size, const trw_node *file);

#endif
