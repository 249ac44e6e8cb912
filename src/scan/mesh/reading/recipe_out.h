// Writes readings down, as JSON and in words. What has its default value is left out.

#ifndef TRW_SCAN_MESH_READING_RECIPE_OUT_H
#define TRW_SCAN_MESH_READING_RECIPE_OUT_H

#include "base/json.h"
#include "scan/mesh/reading/recipe.h"

void trw_put_recipe(trw_buffer *json, const trw_recipe *recipe);
// One item of a recipe's "layouts".
void trw_put_rules(trw_buffer *json, const trw_rules *rules);
// Adds those of a layout's rules that the recipe does not yet have.
void trw_merge_rules(trw_task *task, trw_recipe *recipe, const trw_rules *rules);
// For people: "strips, flag b.w & 0x8000; position b.xyz, UV c.xy".
const char *trw_reading_in_words(trw_task *task, const trw_rule *rule);

#endif
