// Tells a material that the user has made from one of the model's own.
//
// For a writer that stores materials, each new one is added to the old model before the two are
// compared, as a copy of its original under its new name. What else was done to it is then a change
// like any other. One that was made from scratch counts as a copy of a material of the mesh that it
// is on, or is likely to join.
//
// A change to a material has `details` if the material in `fitted` holds it. That has other
// textures, or as `extras` the custom properties that changed. A new texture has a `png` and no
// `picture`.

#ifndef TRW_FIT_MODEL_NEW_MATERIALS_H
#define TRW_FIT_MODEL_NEW_MATERIALS_H

#include "fit/model/diff_materials.h"

enum { TRW_COLOR_SLOT, TRW_NORMAL_SLOT, TRW_OCCLUSION_SLOT, TRW_TEXTURE_SLOTS };

static inline uint32_t trw_texture_in(const trw_material *material, size_t slot)
{
    return (const uint32_t[]){material->color_texture, material->normal_texture,
                              material->occlusion_texture}[slot];
}

void trw_add_new_materials(trw_task *task, trw_model_edit *edit);

// Takes a material's numbers in the old model and in the edited one.
bool trw_is_from_scratch(const trw_model_edit *edit, uint32_t old, uint32_t edited);

#endif
