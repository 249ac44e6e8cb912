// A mesh as one list of whole vertices and one of faces, whatever its primitives were.

#ifndef TRW_FIT_MODEL_FLAT_MESH_H
#define TRW_FIT_MODEL_FLAT_MESH_H

#include "asset/model.h"

#define TRW_ROUNDING 0.55F // of a step: half, and a little for the floats

typedef struct trw_flat_vertex {
    trw_vec3 position;
    trw_vec3 normal;
    trw_vec4 tangent;
    trw_vec2 uvs[TRW_UV_SETS];
    trw_vec4 color;
    trw_influences influences;
    trw_vec3 *morphs; // one for each target, or NULL
    bool has_normal, has_tangent, has_uvs[TRW_UV_SETS], has_color, has_influences;
    bool has_scrambled_color;
} trw_flat_vertex;

// A point has the same vertex at all three corners.
typedef struct trw_flat_face {
    uint32_t corners[3];
    uint32_t material;
    bool is_point;
} trw_flat_face;

typedef struct trw_flat_mesh {
    uint32_t morph_count;
    bool has_points;
    bool may_lack_alpha, has_rough_normals; // as any of its primitives
    trw_steps steps;                        // their largest
    TRW_LIST(trw_flat_vertex) vertices;
    TRW_LIST(trw_flat_face) faces;
} trw_flat_mesh;

// Appends all the primitive's vertices, in order. It has the flat's morph targets, or none.
bool trw_flat_mesh_add(trw_task *task, trw_flat_mesh *flat, const trw_primitive *primitive);
// All zeros on failure.
trw_flat_mesh trw_flatten_mesh(trw_task *task, const trw_mesh *mesh);

// Gives `primitive` new arrays, of the kinds that it has now, with the vertices that `chosen`
// lists, or with the first ones if that is NULL.
bool trw_flat_mesh_to_primitive(trw_task *task, const trw_flat_vertex *vertices,
                                const uint32_t *chosen, size_t count, uint32_t morph_count,
                                trw_primitive *primitive);

// Computes the normal and the tangent of each vertex that lacks them. Tangents may be left out
// if `pattern` has none.
bool trw_complete_normals(trw_task *task, trw_flat_mesh *flat, const trw_mesh *pattern);

// The longest side of the box around the vertices. *reach is their largest coordinate.
float trw_mesh_extent(const trw_mesh *mesh, float *reach);

#endif
