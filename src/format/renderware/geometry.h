// RenderWare: a geometry as it lies in the file, plain or in the PlayStation 2's native form.

#ifndef TRW_FORMAT_RENDERWARE_GEOMETRY_H
#define TRW_FORMAT_RENDERWARE_GEOMETRY_H

#include "format/renderware/chain.h"
#include "format/renderware/chunk.h"

// A geometry's flags
enum {
    TRW_RW_STRIPS = 1,
    TRW_RW_ONE_UV_SET = 4,
    TRW_RW_COLORS = 8,
    TRW_RW_NORMALS = 0x10,
    TRW_RW_LIT = 0x20,
    TRW_RW_TINTED = 0x40,
    TRW_RW_TWO_UV_SETS = 0x80,
    TRW_RW_NATIVE = 0x01000000,
};

enum { TRW_RW_SPHERE_SIZE = 16, TRW_RW_MATRIX_SIZE = 64, TRW_RW_PS2_PLATFORM = 4 };

typedef struct trw_rw_material {
    trw_rw_chunk chunk;
    trw_color color;
    const char *texture; // its name, or NULL
    trw_sampler sampler;
    uint32_t pipeline; // or 0
    uint64_t hash;     // of its bytes
} trw_rw_material;

// What is drawn with one material.
typedef struct trw_rw_piece {
    uint32_t material;
    uint32_t index_count;
    const uint8_t *indices;     // plain: u32 each, checked
    const uint8_t *strip_flags; // plain: a byte for each index, or NULL
    trw_rw_chain chain;         // native
} trw_rw_piece;

typedef struct trw_rw_skin {
    trw_rw_chunk chunk;
    uint32_t bone_count;
    bool is_old_form;                // with no list of the bones in use, and no end
    const uint8_t *counts;           // the start of it, after a native one's header
    const uint8_t *joints, *weights; // plain
    const uint8_t *matrices;
    size_t matrix_step;
} trw_rw_skin;

typedef struct trw_rw_target {
    const uint8_t *sphere;
    const uint8_t *positions, *normals; // either may be NULL
} trw_rw_target;

typedef struct trw_rw_geometry {
    // Its chunks, of which those from `bin_mesh` on may be missing.
    trw_rw_chunk header, material_list, bin_mesh, native_data, night_colors, strip_flags;
    uint32_t flags;
    uint32_t vertex_count;
    uint32_t uv_set_count;
    const uint8_t *lighting; // three floats, in older versions
    const uint8_t *colors, *uvs;
    TRW_LIST(trw_rw_target) targets; // at least one
    TRW_LIST(trw_rw_material) materials;
    bool is_strips;
    TRW_LIST(trw_rw_piece) pieces;
    trw_rw_skin skin;
    bool is_rockstars; // it has one of their plug-ins
} trw_rw_geometry;

static inline bool trw_rw_is_native(const trw_rw_geometry *geometry)
{
    return geometry->flags & TRW_RW_NATIVE;
}

TRW_MUST_USE bool trw_rw_read_geometry(trw_rw_chunk chunk, trw_rw_geometry *geometry);

#endif
