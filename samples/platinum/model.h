// WMB4 models made of turned shapes, and the files that place them in a room.

#ifndef SAMPLES_PLATINUM_MODEL_H
#define SAMPLES_PLATINUM_MODEL_H

#include "asset/math.h"
#include "samples.h"

// A rounded solid about the line between two points: one batch and one draw.
typedef struct wmb_shape {
    uint8_t mesh, material;
    uint8_t bones[2]; // at each end; their weights cross over in the middle
    trw_vec3 from, to;
    float radius;
    float squareness; // 2 is an egg, and more is nearer a drum
    float flatness;   // from 0, round, towards 1
    uint8_t list;
} wmb_shape;

typedef struct wmb_bone {
    uint16_t id;
    int16_t parent;
    trw_vec3 position;
} wmb_bone;

typedef struct wmb_material {
    const char *shader;
    uint32_t color, normal, occlusion; // texture ids, or 0
} wmb_material;

typedef struct wmb_design {
    uint32_t vertex_flags;
    bool big_endian;
    bool has_strips;
    bool has_cutting_data;
    uint32_t rings; // and twice as many steps around
    const wmb_shape *shapes;
    size_t shape_count;
    const wmb_bone *bones; // with ids below 16
    size_t bone_count;
    const wmb_material *materials;
    size_t material_count;
    const char *const *meshes;
    size_t mesh_count;
} wmb_design;

trw_bytes make_wmb(trw_task *task, const wmb_design *design);

typedef struct placement {
    const char *name; // in an LY2, such as "ba0012"
    trw_bytes model;  // not in an LY2
    trw_vec3 position;
    float turn; // about Y, in turns
    float scale;
} placement;

trw_bytes make_scr(trw_task *task, const placement *places, size_t count, bool big_endian);
trw_bytes make_ly2(trw_task *task, const placement *places, size_t count, bool big_endian);

#endif
