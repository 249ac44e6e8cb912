// A RenderWare model names its textures, and not their dictionary. These are tried, in order:
//
// 1. the one that the game's IDE files give it, and that one's parents;
// 2. the one with the model's own name;
// 3. those of --with;
// 4. VEHICLE.TXD and the game's other shared ones;
// 5. the others beside the model.
//
// Dictionaries reuse names, so within 3, 4 and 5 the one that has most of the textures comes first.

#ifndef TRW_FORMAT_RENDERWARE_DICTIONARIES_H
#define TRW_FORMAT_RENDERWARE_DICTIONARIES_H

#include "tree/node.h"

typedef struct trw_rw_wanted_texture {
    const char *name;
    const trw_node *picture, *dictionary; // once it is found
} trw_rw_wanted_texture;

typedef TRW_LIST(trw_rw_wanted_texture) trw_rw_wanted_textures;

// A miss is no failure.
bool trw_rw_find_textures(trw_task *task, const trw_node *model, trw_rw_wanted_textures *wanted);

// The first of 1 and 2 that there is, or NULL.
const trw_node *trw_rw_own_dictionary(trw_task *task, const trw_node *model);

#endif
