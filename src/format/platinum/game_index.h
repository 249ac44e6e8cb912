// Finds a model's textures and a room's props anywhere in the game.
//
// Texture ids are global, and props take their pictures from the rooms that they stand in. So one
// index covers the inputs and the --with paths. It is built when it is first needed, from the
// directories of archives and texture sets alone.

#ifndef TRW_FORMAT_PLATINUM_GAME_INDEX_H
#define TRW_FORMAT_PLATINUM_GAME_INDEX_H

#include "format/platinum/platinum.h"

// The picture for an id, or NULL. `model` is the file that asks, and `scene` the one that is being
// converted: the same, but for a room's props.
const trw_node *trw_find_texture(trw_task *task, const trw_node *model, const trw_node *scene,
                                 uint32_t id);

// The archive, model or texture set of this name, or NULL.
const trw_node *trw_find_in_game(trw_task *task, const trw_node *any, const char *name);

#endif
