// RenderWare: a geometry as a mesh, with a primitive for each of its pieces.

#ifndef TRW_FORMAT_RENDERWARE_MESH_H
#define TRW_FORMAT_RENDERWARE_MESH_H

#include "format/renderware/clump.h"
#include "format/renderware/vertex.h"

// How a primitive's vertices lie in its piece.
typedef struct trw_rw_piece_map {
    uint32_t *order;                  // for each of the piece's indices, a vertex of the primitive
    bool *is_skipped;                 // likewise: its flag says that no triangle ends there
    TRW_LIST(trw_rw_vertex) vertices; // as the file has them
    TRW_LIST(uint32_t) numbers;       // plain: each one's number in the geometry
} trw_rw_piece_map;

// A mesh's `origin`.
typedef struct trw_rw_mesh_origin {
    const trw_rw_geometry *geometry;
    trw_rw_piece_map *maps; // for each piece
} trw_rw_mesh_origin;

// The primitives' materials are still the geometry's own numbers. `vertex_total` counts on.
TRW_MUST_USE bool trw_rw_make_mesh(trw_task *task, const trw_rw_clump *clump,
                                   const trw_rw_geometry *geometry, uint64_t *vertex_total,
                                   trw_mesh *mesh);

// The triangles that a piece draws if its vertices lie at `positions`. Gives the count of indices.
// `indices` may be NULL.
size_t trw_rw_list_triangles(const trw_rw_geometry *geometry, const trw_rw_piece *piece,
                             const trw_rw_piece_map *map, const trw_vec3 *positions,
                             uint32_t *indices);

#endif
