// Turns MOT motions into the glTF animations of a model.

#ifndef TRW_FORMAT_PLATINUM_ANIMATION_H
#define TRW_FORMAT_PLATINUM_ANIMATION_H

#include "base/map.h"
#include "format/platinum/mot.h"

// The objects that motions can move.
typedef struct trw_rig {
    trw_object *objects;
    size_t object_count;
    bool big_endian;
    trw_map object_of_bone; // by id, as a uint16_t; TRW_MOT_ROOT is among them
    trw_map bone_of_object;
    const uint32_t *joints; // the object of each of the model's bones
    bool *is_moved;         // for each object's translation, rotation and scale, by any motion
    uint64_t sample_count;  // so far, which a limit bounds
} trw_rig;

// Whether the motion has a track for one of the bones, the root aside.
bool trw_motion_fits(const trw_rig *rig, const trw_motion *motion);

// Adds an animation that is loaded from `file`, unless the motion has no track for the rig.
bool trw_add_animation(trw_task *task, trw_rig *rig, const trw_node *file, const trw_motion *motion,
                       trw_model *model);

const trw_node *trw_file_of_animation(const trw_animation *animation);

#endif
