// RenderWare: a clump, which is one model. Its atomics put geometries on a tree of frames.

#ifndef TRW_FORMAT_RENDERWARE_CLUMP_H
#define TRW_FORMAT_RENDERWARE_CLUMP_H

#include "format/renderware/geometry.h"

typedef struct trw_rw_frame {
    const char *name; // may be ""
    trw_matrix matrix;
    uint32_t parent; // an earlier frame, or TRW_NONE
    bool is_bone;
    bool is_dummy; // it only marks a place, such as a seat or a lamp: nothing hangs on it
    int32_t bone_id;
    const uint8_t *skeleton; // on its root: each bone's id, index and flags
    uint32_t skeleton_size;
} trw_rw_frame;

enum { TRW_RW_FRAME_SIZE = 56, TRW_RW_BONE_SIZE = 12 };

typedef struct trw_rw_atomic {
    uint32_t frame, geometry; // both checked
} trw_rw_atomic;

typedef struct trw_rw_clump {
    trw_rw_chunk chunk, frame_table;
    TRW_LIST(trw_rw_frame) frames;
    TRW_LIST(trw_rw_geometry) geometries;
    TRW_LIST(trw_rw_atomic) atomics;
    bool is_rockstars; // a frame or a geometry has one of their plug-ins
    bool has_z_up;     // the file does not say, so its reader decides
} trw_rw_clump;

// It points into the chunk's bytes.
TRW_MUST_USE bool trw_rw_read_clump(trw_rw_chunk chunk, trw_rw_clump *clump);

// From the clump's space to glTF's, and back.
static inline trw_vec3 trw_rw_to_y_up(const trw_rw_clump *clump, trw_vec3 v)
{
    return clump->has_z_up ? (trw_vec3){v.x, v.z, 0 - v.y} : v;
}

static inline trw_vec3 trw_rw_from_y_up(const trw_rw_clump *clump, trw_vec3 v)
{
    return clump->has_z_up ? (trw_vec3){v.x, 0 - v.z, v.y} : v;
}

#endif
