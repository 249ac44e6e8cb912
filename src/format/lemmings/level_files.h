// The archive and objects of a level. What is missing costs a warning that names it.

#ifndef TRW_FORMAT_LEMMINGS_LEVEL_FILES_H
#define TRW_FORMAT_LEMMINGS_LEVEL_FILES_H

#include "format/lemmings/level_layout.h"

// Gives each piece its texture, from the level itself or from its archive.
TRW_MUST_USE bool trw_find_textures(trw_task *task, const trw_node *node, trw_level *level);
const trw_level_object *trw_find_object(trw_task *task, const trw_node *node, trw_object_kind kind,
                                        uint32_t link);

#endif
