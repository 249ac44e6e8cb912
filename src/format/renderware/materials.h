// RenderWare: a model's materials, with the textures that its dictionaries give.

#ifndef TRW_FORMAT_RENDERWARE_MATERIALS_H
#define TRW_FORMAT_RENDERWARE_MATERIALS_H

#include "format/renderware/dictionaries.h"
#include "format/renderware/geometry.h"

// The custom property that has a material's texture, even one that was not found.
#define TRW_RW_TEXTURE_PROPERTY "texture"

typedef struct trw_rw_material_origin {
    const trw_rw_geometry *geometry; // the first that has it
    const trw_rw_material *material;
} trw_rw_material_origin;

// A model's `origin`. Both lists are in the order of the model's.
typedef struct trw_rw_model_origin {
    TRW_LIST(trw_rw_material_origin) materials;
    trw_rw_wanted_textures textures;
    uint32_t first_frame; // its object
} trw_rw_model_origin;

// Start with `task` and `model`, and zeros.
typedef struct trw_rw_materials {
    trw_task *task;
    trw_model *model;
    trw_map by_key, names, by_texture_name;
    trw_rw_model_origin origin;
} trw_rw_materials;

// Materials with the same key are one in the model.
uint64_t trw_rw_material_key(const trw_rw_geometry *geometry, const trw_rw_material *material);

// The model's material for one of a geometry. TRW_NONE on failure.
uint32_t trw_rw_use_material(trw_rw_materials *all, const trw_rw_geometry *geometry,
                             uint32_t number);

// Finds their textures near the file `node`, and warns of those that are missing. This comes last.
void trw_rw_bind_textures(trw_rw_materials *all, const trw_node *node);

#endif
