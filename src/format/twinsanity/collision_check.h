// Crash Twinsanity: a level's collision is a mesh of its own, which does not move with the scenery.

#ifndef TRW_FORMAT_TWINSANITY_COLLISION_CHECK_H
#define TRW_FORMAT_TWINSANITY_COLLISION_CHECK_H

#include "tree/edit.h"

// Refuses an edit of a level that moves or deletes faces on which collision lies, unless it has
// TROWEL_KEEP_COLLISION. Where the collision stays behind or cannot be read, the edit gets a note.
TRW_MUST_USE bool trw_twin_check_collision(trw_task *task, trw_edit *edit);

#endif
