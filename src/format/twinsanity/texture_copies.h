// Crash Twinsanity: each chunk has its own copy of a texture, and the game keeps the first that it
// loads under that id.

#ifndef TRW_FORMAT_TWINSANITY_TEXTURE_COPIES_H
#define TRW_FORMAT_TWINSANITY_TEXTURE_COPIES_H

#include "tree/node.h"

// Adds the pictures with this id in the other chunks of the inputs.
TRW_MUST_USE bool trw_twin_find_texture_copies(trw_task *task, const trw_file *file, uint32_t id,
                                               trw_node_list *copies);

#endif
