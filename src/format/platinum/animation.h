// Turns MOT motions into the glTF animations of a model.

#ifndef TRW_FORMAT_PLATINUM_ANIMATION_H
#define TRW_FORMAT_PLATINUM_ANIMATION_H

#include "base/map.h"
#include "format/platinum/mot.h"

// The objects that motions can move.
typedef struct trw_rig {
    trw_model *model;
    trw_map object_of_bone; // by id, as a uint16_t; TRW_MOT_ROOT is among them
    trw_map bone_of_object;
    const uint32_t *joints;             // the object of each of the model's bones
    TRW_LIST(const trw_node *) motions; // the file of each animation
    uint64_t sample_count;              // so far, which a limit bounds
} trw_rig;

// Whether the motion has a track for one of the bones, the root aside.
bool trw_motion_fits(const trw_rig *rig, const trw_motion *motion);

// Adds an animation, unless the motion has no track for the rig.
bool trw_add_animation(trw_task *task, trw_rig *rig, const trw_motion *motion, const char *name);

// Call this last. Whatever one animation moves, the others hold at rest, since Blender would
// otherwise leave it as the animation before had it.
bool trw_finish_animations(trw_task *task, const trw_rig *rig);

#endif
