// Crash Twinsanity: an animation has a track for each joint, which replaces its rest pose, and one
// for the face.

#ifndef TRW_FORMAT_TWINSANITY_ANIMATION_H
#define TRW_FORMAT_TWINSANITY_ANIMATION_H

#include "format/twinsanity/build.h"
#include "format/twinsanity/items.h"
#include "format/twinsanity/tracks.h"

// A joint's channels. TRW_TWIN_ONE stands for a unit, and for a whole turn.
enum {
    TRW_TWIN_TRANSLATION = 0,
    TRW_TWIN_ANGLES = 3,
    TRW_TWIN_SCALE = 6,
    TRW_TWIN_JOINT_CHANNELS = 9,
    TRW_TWIN_ONE = 4096,
};

typedef struct trw_twin_animation {
    uint32_t header;
    unsigned frame_rate;
    trw_twin_block joints, face;
} trw_twin_animation;

bool trw_twin_read_animation(trw_reader *reader, trw_twin_animation *animation);

// glTF always inherits scale, so a joint that should not has its parent's divided out. These take
// stored values, and zeros for the parent of any other joint.
trw_vec3 trw_twin_scale_unit(trw_vec3 parents);
trw_vec3 trw_twin_shown_scale(trw_vec3 own, trw_vec3 parents);

// Joint 0 is the object `first_joint`. `face` shows the blend skin, or is TRW_NONE.
void trw_twin_add_animation(trw_twin_build *build, const trw_twin_item *item,
                            const trw_twin_ogi *ogi, uint32_t first_joint, uint32_t face);

#endif
