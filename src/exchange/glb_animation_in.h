// The animations of a glTF file. Only for its reader.

#ifndef TRW_EXCHANGE_GLB_ANIMATION_IN_H
#define TRW_EXCHANGE_GLB_ANIMATION_IN_H

#include "asset/model.h"
#include "exchange/glb_file.h"

typedef struct trw_glb_scene {
    trw_glb_file file;
    trw_glb_list nodes;
    uint32_t *object_of_node;      // or TRW_NONE
    const uint32_t **morph_orders; // for each mesh
} trw_glb_scene;

// Lists them in `model`, which is otherwise complete. Each is read when it is loaded.
void trw_glb_list_animations(const trw_glb_scene *scene, trw_model *model);

#endif
