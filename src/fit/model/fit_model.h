// Fits a model that has been through an editor to the one that it came from.
//
// Blender renames objects and materials, reorders and splits vertices, turns bones, and rounds
// normals. All that is undone here, so that a writer sees only what the user did.
//
// What holds for a changed mesh:
// - It is in the old mesh's own space. Moving its object, or adding one, has become vertices.
// - Materials and joints are numbers of the old model, and weights sum to 1. A material may come
//   from another mesh.
// - A primitive has the arrays, and the morph targets, that the old one with its material had.
//   Normals and tangents that the file lacks are computed.
// - A number that the user left alone is the old one exactly, so compare to keep the old bits.
// - If `new_topology` is NULL, the primitives, their vertices and their indices correspond to the
//   old ones, one to one. Otherwise there is one primitive for each material, of any size, and no
//   vertex is unused.

#ifndef TRW_FIT_MODEL_FIT_MODEL_H
#define TRW_FIT_MODEL_FIT_MODEL_H

#include "asset/model.h"

// What was done to a mesh.
enum {
    TRW_NEW_POSITIONS = 1,
    TRW_NEW_NORMALS = 2,
    TRW_NEW_UVS = 4,
    TRW_NEW_COLORS = 8,
    TRW_NEW_WEIGHTS = 16,
    TRW_NEW_MORPHS = 32,
    TRW_NEW_FACES = 64,
};

typedef struct trw_mesh_change {
    unsigned what;
    const char *new_topology; // with TRW_NEW_FACES, for a refusal: "it has 14 triangles, not 12"
} trw_mesh_change;

// The kinds of change to a model, as bits.
enum { TRW_MESH_CHANGE = 1 };

// A model, and what the user made of it.
typedef struct trw_model_edit {
    trw_model old; // as `decode` gives it
    // The same objects, skins, materials and mesh numbers, but with the user's primitives in each
    // mesh `m` for which changes[m].what is not 0. A deleted mesh has none.
    trw_model fitted;
    const trw_mesh_change *changes;
} trw_model_edit;

// `fitted` is the old model with the changed meshes replaced. `changes` has room for each mesh.
TRW_MUST_USE bool trw_fit_model(trw_task *task, const trw_model *old, const trw_model *edited,
                                trw_model *fitted, trw_mesh_change *changes);

// For each material of `edited`, the old one of that name, or TRW_NONE. NULL on failure.
TRW_MUST_USE uint32_t *trw_match_materials(trw_task *task, const trw_model *old,
                                           const trw_model *edited);

// Fails unless the two meshes have the same triangles, as far as a format's rounding allows.
TRW_MUST_USE bool trw_require_same_surface(trw_task *task, const trw_mesh *wanted,
                                           const trw_mesh *stored);

size_t trw_triangle_count(const trw_mesh *mesh);

#endif
