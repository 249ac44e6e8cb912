// Finds, for each animation of an edited model, the old one that it is or was copied from.

#ifndef TRW_FIT_MODEL_MATCH_ANIMATIONS_H
#define TRW_FIT_MODEL_MATCH_ANIMATIONS_H

#include "asset/model.h"

// How its name differs from the old one's, from the least sure sign to the surest.
typedef enum trw_naming {
    TRW_OTHER_NAME,   // "walk_fast"
    TRW_NUMBERED,     // "walk.001"
    TRW_AFTER_OBJECT, // "walk_Armature": Blender has an action for each object that moves
    TRW_SAME_NAME,
} trw_naming;

typedef struct trw_animation_match {
    uint32_t old; // or TRW_NONE
    trw_naming naming;
    bool is_successor;  // it alone has the best claim to be the old one
    uint32_t next_part; // another that may hold the keys of other objects; or TRW_NONE
} trw_animation_match;

// NULL on failure.
TRW_MUST_USE trw_animation_match *trw_match_animations(trw_task *task, const trw_model *old,
                                                       const trw_model *edited);

#endif
