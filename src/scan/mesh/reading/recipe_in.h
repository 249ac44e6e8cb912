// Reads a recipe that a person may have typed: names in any letter case, numbers also as "0x8000".

#ifndef TRW_SCAN_MESH_READING_RECIPE_IN_H
#define TRW_SCAN_MESH_READING_RECIPE_IN_H

#include "scan/mesh/reading/recipe.h"
#include "tree/node.h"

// A mistake fails the task, with the path of keys that leads to it.
bool trw_read_recipe(trw_task *task, const char *text, trw_recipe *recipe);
// That of the session which `any` belongs to, read once. NULL if it has none, and on failure.
const trw_recipe *trw_session_recipe(trw_task *task, const trw_node *any);

#endif
