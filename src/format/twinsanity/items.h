// Crash Twinsanity: the small items that tie the others together, as they are stored.
//
//     placement -> [LOD ->] mesh -> model, and a material for each of its parts -> texture
//     instance -> game object -> OGI -> rigid models, skin and blend skin

#ifndef TRW_FORMAT_TWINSANITY_ITEMS_H
#define TRW_FORMAT_TWINSANITY_ITEMS_H

#include "asset/math.h"
#include "base/reader.h"

enum { TRW_TWIN_NO_ID = 0xFFFF, TRW_TWIN_NO_JOINT = 0xFF };

typedef struct trw_twin_ids {
    const uint8_t *stored;
    uint32_t count;
} trw_twin_ids;

static inline uint32_t trw_twin_id_at(trw_twin_ids ids, size_t index)
{
    return trw_le32(ids.stored + index * sizeof(uint32_t));
}

// A mesh or a rigid model. Gives its model's id.
uint32_t trw_twin_read_mesh(trw_reader *reader, trw_twin_ids *materials);
// Each gives its meshes: a LOD's most detailed first, and a sky's from back to front.
trw_twin_ids trw_twin_read_lod(trw_reader *reader);
trw_twin_ids trw_twin_read_sky(trw_reader *reader);

// ---- Game objects ----

// Each slot plays an animation on an OGI. Both are 16-bit ids, and either may be TRW_TWIN_NO_ID.
typedef struct trw_twin_object {
    const char *name; // may be empty
    uint32_t slot_count;
    const uint8_t *ogis, *animations;
} trw_twin_object;

typedef struct trw_twin_instance {
    trw_transform transform;
    uint16_t object;
} trw_twin_instance;

bool trw_twin_read_object(trw_reader *reader, trw_twin_object *object);
bool trw_twin_read_instance(trw_reader *reader, trw_twin_instance *instance);

// ---- OGI: a skeleton, and what hangs on it ----

typedef struct trw_twin_joint {
    uint8_t parent; // an earlier joint, or TRW_TWIN_NO_JOINT
    trw_transform rest;
    trw_vec4 pre_rotation;
} trw_twin_joint;

typedef struct trw_twin_exit {
    uint8_t joint;
    uint32_t id;
    trw_matrix matrix;
} trw_twin_exit;

typedef struct trw_twin_ogi {
    uint8_t joint_count, exit_count, hull_count;
    trw_twin_joint *joints;
    trw_matrix *inverse_binds;
    trw_twin_exit *exits;
    trw_twin_ids rigid_models;
    const uint8_t *rigid_joints;
    uint32_t skin, blend_skin; // 0 for none
    uint64_t box_at;           // in the file
    size_t hull_joints_at;     // in the item
} trw_twin_ogi;

// From its first bytes alone.
bool trw_twin_ogi_shows_something(const trw_reader *reader);
bool trw_twin_read_ogi(trw_reader *reader, trw_twin_ogi *ogi);

#endif
