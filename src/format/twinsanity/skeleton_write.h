// Crash Twinsanity: moves an OGI's joints and exit points, and adds joints and rigid parts.

#ifndef TRW_FORMAT_TWINSANITY_SKELETON_WRITE_H
#define TRW_FORMAT_TWINSANITY_SKELETON_WRITE_H

#include "format/twinsanity/mesh_write.h"
#include "format/twinsanity/models.h"

// Joints count as in the fitted model, where the new ones come last. The game numbers them depth
// first, so there a new one may come before old ones.
typedef struct trw_twin_skeleton {
    const trw_twin_character *character;
    trw_twin_ogi old, new; // they differ in their joints alone
    uint32_t *objects;     // of each joint
    uint8_t *numbers;      // the game's, for each joint
    uint8_t *order;        // the reverse
    bool is_renumbered;
} trw_twin_skeleton;

TRW_MUST_USE bool trw_twin_plan_skeleton(const trw_twin_draft *draft, trw_twin_skeleton *skeleton);
TRW_MUST_USE bool trw_twin_write_skeleton(trw_twin_draft *draft, const trw_twin_skeleton *skeleton,
                                          const trw_twin_own_meshes *own);

#endif
