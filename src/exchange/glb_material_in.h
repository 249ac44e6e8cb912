// The textures and materials of a glTF file. Only for its reader.

#ifndef TRW_EXCHANGE_GLB_MATERIAL_IN_H
#define TRW_EXCHANGE_GLB_MATERIAL_IN_H

#include "asset/model.h"
#include "exchange/glb_file.h"

// Where a texture takes its UVs from: u' = row[0] . (u, v, 1), and likewise v'.
typedef struct trw_uv_mapping {
    uint32_t set;
    trw_vec3 rows[2];
} trw_uv_mapping;

// The mapping that a material gives one of the model's UV sets. `material` may be NULL.
trw_uv_mapping trw_glb_uv_mapping(trw_task *task, const cJSON *material, uint32_t set);

void trw_glb_read_materials(const trw_glb_file *file, trw_model *model);

#endif
