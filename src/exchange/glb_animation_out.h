// A GLB's animations. One at a time is in memory, so this comes last, just before trw_glb_finish.

#ifndef TRW_EXCHANGE_GLB_ANIMATION_OUT_H
#define TRW_EXCHANGE_GLB_ANIMATION_OUT_H

#include "asset/model.h"
#include "exchange/glb_data.h"

// `meshes` has TRW_NONE for each mesh that was left out.
void trw_glb_put_animations(trw_glb_data *data, const trw_model *model, const uint32_t *meshes);

#endif
