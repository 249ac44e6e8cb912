// GLB and .gltf to models, as Blender and other editors write them.

#ifndef TRW_EXCHANGE_GLB_IN_H
#define TRW_EXCHANGE_GLB_IN_H

#include "asset/model.h"
#include "exchange/glb_file.h"

typedef struct trw_gltf {
    trw_model model;
    bool drops_weights; // a vertex followed more than TRW_INFLUENCES bones
    bool
        is_bound_in_world; // skinned vertices are where the scene has them at rest, as in Blender's
    bool is_optimized;     // by gltfpack, which merges meshes and drops what makes no difference
    bool has_all_lods;     // it says that it was written with shadows and distant meshes
} trw_gltf;

// Reads the objects of the scene, meshes, skins, materials, animations, and textures, each with the
// bytes of its image as `png`, whatever they are. A material's UV mapping is worked into the UVs.
// Every index is checked, but for the joints of a vertex, and names are never NULL.
// The arrays of the primitives live in `vertices`, which may be `task` too. An animation is read,
// and may fail, when it is loaded.
TRW_MUST_USE bool trw_glb_read(trw_task *task, trw_task *vertices, const trw_gltf_input *input,
                               trw_gltf *gltf);

#endif
