// Recipes: readings written down as JSON, for people to correct and share. docs/recipes.md gives
// the format, which every later release must still read.

#ifndef TRW_SCAN_MESH_RECIPE_H
#define TRW_SCAN_MESH_RECIPE_H

#include "base/json.h"
#include "base/map.h"
#include "scan/mesh/reading.h"

enum { TRW_RECIPE_VERSION = 1 };

// The rules of some layouts. All zeros is an empty one.
typedef struct trw_recipe {
    TRW_LIST(trw_rules *) layouts;
    trw_map by_key;
} trw_recipe;

trw_rules *trw_rules_for(const trw_recipe *recipe, const char *key); // or NULL
// Copies the structure and its key, but not its lists. NULL on failure.
trw_rules *trw_add_rules(trw_task *task, trw_recipe *recipe, const trw_rules *rules);

// ---- recipe_in.c ----

// A mistake fails the task, with the path of keys that leads to it.
bool trw_read_recipe(trw_task *task, const char *text, trw_recipe *recipe);

// ---- recipe_out.c ----

void trw_put_recipe(trw_buffer *json, const trw_recipe *recipe);
// One item of a recipe's "layouts".
void trw_put_rules(trw_buffer *json, const trw_rules *rules);
// Adds those of a layout's rules that the recipe does not yet have.
void trw_merge_rules(trw_task *task, trw_recipe *recipe, const trw_rules *rules);
// For people: "strips, flag b.w & 0x8000; position b.xyz, UV c.xy".
const char *trw_reading_in_words(trw_task *task, const trw_rule *rule);

// The names of the enumerations' values, in order, then NULL.
extern const char *const trw_drawing_names[];
extern const char *const trw_flag_meaning_names[];

#endif
