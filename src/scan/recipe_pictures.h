// The "pictures" of a recipe: in, out, and which files they are for.

#ifndef TRW_SCAN_RECIPE_PICTURES_H
#define TRW_SCAN_RECIPE_PICTURES_H

#include "base/json.h"
#include "scan/raw_picture.h"
#include "scan/recipe_item.h"
#include "tree/node.h"

// The pictures go in `task`. The list may be absent.
void trw_read_recipe_pictures(trw_task *task, trw_recipe_item list, trw_raw_pictures *pictures);
void trw_put_recipe_picture(trw_buffer *json, const trw_raw_picture *picture);

// Appends a copy. One that names no file is for those of this one's name and size.
void trw_add_recipe_picture(trw_task *task, trw_raw_pictures *pictures,
                            const trw_raw_picture *picture, const trw_node *file);

#endif
