// A GLB's images, materials, textures and samplers.

#ifndef TRW_EXCHANGE_GLB_MATERIAL_OUT_H
#define TRW_EXCHANGE_GLB_MATERIAL_OUT_H

#include "asset/model.h"
#include "base/buffer.h"
#include "exchange/glb_data.h"

// A texture with no `png` is left out.
void trw_glb_put_materials(trw_buffer *json, trw_glb_data *data, const trw_model *model);

#endif
