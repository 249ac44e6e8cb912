// Crash Twinsanity: a level's collision is a mesh of its own, and nothing ties it to the scenery
// but where it lies.

#ifndef TRW_FORMAT_TWINSANITY_COLLISION_FOLLOW_H
#define TRW_FORMAT_TWINSANITY_COLLISION_FOLLOW_H

#include "format/twinsanity/draft.h"

// Adds a new collision, in which the triangles that lay on a piece of scenery are moved, copied or
// deleted with it. Refuses an edit of a level that leaves collision behind, unless it has
// TROWEL_KEEP_COLLISION. The edit's note says what became of the collision.
TRW_MUST_USE bool trw_twin_follow_scenery(trw_twin_draft *draft);

#endif
