// The "textures" of a recipe: which picture each part of a scanned model shows.

#ifndef TRW_SCAN_RECIPE_TEXTURES_H
#define TRW_SCAN_RECIPE_TEXTURES_H

#include "asset/math.h"
#include "base/json.h"
#include "scan/recipe_item.h"

// It holds for the batches from an offset on, up to the next binding or the end of their chain.
typedef struct trw_binding {
    uint64_t offset;
    const char *name; // of the picture, or NULL for none
    const char *in;   // the path of its file, or NULL for the model's own
    trw_vec2 uv_scale;
    const trw_node *picture; // once it is found
} trw_binding;

typedef TRW_LIST(trw_binding) trw_bindings;

typedef struct trw_recipe_texture {
    const char *file;
    uint64_t file_size; // or 0 for any
    trw_bindings parts;
} trw_recipe_texture;

typedef TRW_LIST(trw_recipe_texture) trw_recipe_textures;

// The entries go in `task`. The list may be absent.
void trw_read_recipe_textures(trw_task *task, trw_recipe_item list, trw_recipe_textures *textures);
void trw_put_recipe_texture(trw_buffer *json, const trw_recipe_texture *texture);

// Appends a copy, to the entry for files of this one's name and size.
void trw_add_recipe_binding(trw_task *task, trw_recipe_textures *textures, const trw_node *file,
                            trw_binding binding);

#endif
