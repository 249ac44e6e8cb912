// The "models" of a recipe: what holds for one scanned model, whatever its layouts say.

#ifndef TRW_SCAN_RECIPE_MODELS_H
#define TRW_SCAN_RECIPE_MODELS_H

#include "base/json.h"
#include "scan/recipe_item.h"

typedef struct trw_recipe_model {
    const char *file;
    uint64_t file_size; // or 0 for any
    const char *name;   // of the asset; it may have wildcards
    bool is_z_up;
} trw_recipe_model;

typedef TRW_LIST(trw_recipe_model) trw_recipe_models;

// The models go in `task`. The list may be absent.
void trw_read_recipe_models(trw_task *task, trw_recipe_item list, trw_recipe_models *models);
void trw_put_recipe_model(trw_buffer *json, const trw_recipe_model *model);

// The last that fits, so that an exception can follow its rule; or NULL.
const trw_recipe_model *trw_find_recipe_model(trw_task *task, const trw_recipe_models *models,
                                              const trw_node *file, const char *name);

#endif
