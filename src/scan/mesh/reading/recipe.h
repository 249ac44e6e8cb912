// Recipes: readings written down as JSON, for people to correct and share. docs/recipes.md gives
// the format, which every later release must still read.

#ifndef TRW_SCAN_MESH_READING_RECIPE_H
#define TRW_SCAN_MESH_READING_RECIPE_H

#include "base/map.h"
#include "scan/mesh/reading/reading.h"
#include "scan/raw_picture.h"
#include "scan/recipe_models.h"
#include "scan/recipe_textures.h"

// A recipe that has nothing but layouts is written as version 1, which every release reads.
enum { TRW_RECIPE_VERSION = 2 };

// The rules of some layouts, headerless pictures, single models, and textures. All zeros is an
// empty one.
typedef struct trw_recipe {
    TRW_LIST(trw_rules *) layouts;
    trw_map by_key;
    trw_raw_pictures pictures;
    trw_recipe_models models;
    trw_recipe_textures textures;
} trw_recipe;

trw_rules *trw_rules_for(const trw_recipe *recipe, const char *key); // or NULL
// Copies the structure and its key, but not its lists. NULL on failure.
trw_rules *trw_add_rules(trw_task *task, trw_recipe *recipe, const trw_rules *rules);

// The names of the enumerations' values, in order, then NULL.
extern const char *const trw_drawing_names[];
extern const char *const trw_flag_meaning_names[];

#endif
