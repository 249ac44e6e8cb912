// Only for glb_in.c.

#ifndef TRW_EXCHANGE_GLB_MESH_IN_H
#define TRW_EXCHANGE_GLB_MESH_IN_H

#include "asset/model.h"
#include "exchange/glb_file.h"

// What the meshes of a file share.
typedef struct trw_glb_meshes {
    trw_task *vertices; // takes the arrays
    trw_glb_list materials;
    uint64_t vertex_total; // against the limit
    bool drops_weights;
} trw_glb_meshes;

// Gives, for each morph target of the file, its place in `mesh`. NULL on failure.
TRW_MUST_USE const uint32_t *trw_glb_read_mesh(const trw_glb_file *file, const cJSON *json,
                                               trw_glb_meshes *all, trw_mesh *mesh);

#endif
