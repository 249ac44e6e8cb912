// The tables of a WMB4 model, as they lie in the file. Every index in them has been checked.

#ifndef TRW_FORMAT_PLATINUM_WMB_LAYOUT_H
#define TRW_FORMAT_PLATINUM_WMB_LAYOUT_H

#include "format/platinum/platinum.h"

enum {
    TRW_WMB_ALWAYS = 0x7, // of the vertex flags
    TRW_WMB_SKINNED = 0x30,
    TRW_WMB_SECOND_UV = 0x200,
    TRW_WMB_COLORED = 0x10000,

    TRW_WMB_LISTS = 4, // the visible model, two lower levels of detail, and the shadow
    TRW_WMB_NO_SET = 0xFFFF,
    TRW_WMB_END_OF_STRIP = 0xFFFF,

    TRW_WMB_COLOR_SLOT = 0,
    TRW_WMB_NORMAL_SLOT = 2,
    TRW_WMB_OCCLUSION_SLOT = 7,
    TRW_WMB_MAX_BINDINGS = 64,
    TRW_WMB_MAX_PARAMETERS = 256,

    TRW_WMB_GROUP_SIZE = 28,
    TRW_WMB_BATCH_SIZE = 20,
    TRW_WMB_DRAW_SIZE = 16,
    TRW_WMB_BONE_SET_SIZE = 8,
    TRW_WMB_MESH_SIZE = 68,
};

typedef enum trw_wmb_stream { TRW_WMB_MAIN, TRW_WMB_EXTRA, TRW_WMB_STREAMS } trw_wmb_stream;

// Where a vertex keeps an attribute that not every model has.
typedef struct trw_wmb_place {
    bool exists;
    trw_wmb_stream stream;
    size_t offset;
} trw_wmb_place;

typedef struct trw_wmb_vertex_format {
    bool big_endian;
    size_t strides[TRW_WMB_STREAMS];
    trw_wmb_place skin, color, second_uv;
} trw_wmb_vertex_format;

typedef struct trw_wmb_group {
    trw_wmb_vertex_format format;
    const uint8_t *streams[TRW_WMB_STREAMS];
    uint32_t vertex_count;
    const uint8_t *indices;
    uint32_t index_count;
} trw_wmb_group;

typedef struct trw_wmb_batch {
    uint32_t group;
    uint32_t first_vertex;
    uint32_t first_index;
    uint32_t vertex_count;
    uint32_t index_count;
} trw_wmb_batch;

typedef struct trw_wmb_draw {
    uint32_t batch;
    uint32_t mesh;
    uint16_t material;
    uint16_t bone_set;
    uint8_t unknown[4];
} trw_wmb_draw;

typedef struct trw_wmb_bone {
    uint16_t id;
    uint32_t parent;   // an index, or TRW_NONE
    trw_vec3 position; // in model space
} trw_wmb_bone;

typedef struct trw_wmb_binding {
    uint32_t slot;
    uint32_t texture_id;
} trw_wmb_binding;

typedef struct trw_wmb_material {
    const char *shader;
    TRW_LIST(trw_wmb_binding) bindings;
    TRW_LIST(float) parameters;
} trw_wmb_material;

typedef TRW_LIST(trw_wmb_draw) trw_wmb_draws;

typedef struct trw_wmb {
    trw_reader file;
    uint32_t vertex_flags;
    bool has_strips;
    uint32_t rigid_bone; // that vertices with no weights follow, or TRW_NONE
    TRW_LIST(trw_wmb_group) groups;
    TRW_LIST(trw_wmb_batch) batches;
    trw_wmb_draws lists[TRW_WMB_LISTS];
    TRW_LIST(trw_wmb_bone) bones;
    TRW_LIST(trw_bytes) bone_sets; // a vertex names a place in its set, and that names a bone
    TRW_LIST(trw_wmb_material) materials;
    TRW_LIST(const char *) mesh_names;
    trw_reader mesh_table;
    trw_reader bone_id_table;
    uint32_t cutting_at;
} trw_wmb;

TRW_MUST_USE bool trw_wmb_read(trw_task *task, const trw_source *source, trw_wmb *wmb);

// For `check`: reads the tables that drawing does not need, and compares them with the others.
void trw_wmb_check(const trw_wmb *wmb);

static inline bool trw_wmb_is_skinned(const trw_wmb *wmb)
{
    return (wmb->vertex_flags & TRW_WMB_SKINNED) && wmb->bones.count > 0;
}

#endif
