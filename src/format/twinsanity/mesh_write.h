// Crash Twinsanity: each changed mesh of a model replaces the model, skin or blend skin item that
// it was made from, or becomes a new one.

#ifndef TRW_FORMAT_TWINSANITY_MESH_WRITE_H
#define TRW_FORMAT_TWINSANITY_MESH_WRITE_H

#include "format/twinsanity/boxes.h"
#include "format/twinsanity/material_write.h"

// A new mesh or rigid model, which was made from another.
typedef struct trw_twin_own_mesh {
    uint32_t id;
    trw_twin_growth growth; // from that other one
} trw_twin_own_mesh;

typedef struct trw_twin_own_meshes {
    TRW_LIST(trw_twin_own_mesh) all;
    trw_map by_mesh; // by the address of a placement's own mesh, or of a fitted one
} trw_twin_own_meshes;

// NULL if that mesh has not become one.
const trw_twin_own_mesh *trw_twin_find_own(const trw_twin_own_meshes *own, const trw_mesh *mesh);

// Grows the boxes too. `joint_numbers` gives a skin's joints other numbers, unless it is NULL.
TRW_MUST_USE bool trw_twin_write_meshes(trw_twin_draft *draft, const trw_twin_materials *materials,
                                        const uint8_t *joint_numbers, trw_twin_own_meshes *own);

#endif
