// Crash Twinsanity: changes and adds materials, and adds the textures that they need.

#ifndef TRW_FORMAT_TWINSANITY_MATERIAL_WRITE_H
#define TRW_FORMAT_TWINSANITY_MATERIAL_WRITE_H

#include "format/twinsanity/draft.h"

// What meshes must know of the fitted model's materials. Each array has one for each.
typedef struct trw_twin_materials {
    trw_twin_material_use *uses;
    trw_vec4 *tints; // the game has none, so these go into the vertex colours
} trw_twin_materials;

TRW_MUST_USE bool trw_twin_write_materials(trw_twin_draft *draft, trw_twin_materials *materials);

#endif
