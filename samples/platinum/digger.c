#include "platinum/digger.h"

#include "platinum/model.h"

// Each bone's id is its index.
enum {
    HIPS,
    CHEST,
    HEAD,
    RIGHT_ARM,
    RIGHT_FOREARM,
    LEFT_ARM,
    LEFT_FOREARM,
    RIGHT_THIGH,
    RIGHT_SHIN,
    LEFT_THIGH,
    LEFT_SHIN,
    AERIAL,
};
enum { BODY_MESH, HEAD_MESH, TROWEL_MESH };
enum { PAINT, FACE, HOSE, STEEL };
enum { PAINT_ID = 0x1D160001, FACE_ID, HOSE_ID, STEEL_ID, SEAMS_ID };

static const wmb_bone bones[] = {
    {HIPS, -1, {0, 0.62F, 0}},
    {CHEST, HIPS, {0, 0.85F, 0}},
    {HEAD, CHEST, {0, 1.17F, 0}},
    {RIGHT_ARM, CHEST, {-0.26F, 1.04F, 0}},
    {RIGHT_FOREARM, RIGHT_ARM, {-0.47F, 1.04F, 0}},
    {LEFT_ARM, CHEST, {0.26F, 1.04F, 0}},
    {LEFT_FOREARM, LEFT_ARM, {0.47F, 1.04F, 0}},
    {RIGHT_THIGH, HIPS, {-0.13F, 0.6F, 0}},
    {RIGHT_SHIN, RIGHT_THIGH, {-0.13F, 0.34F, 0}},
    {LEFT_THIGH, HIPS, {0.13F, 0.6F, 0}},
    {LEFT_SHIN, LEFT_THIGH, {0.13F, 0.34F, 0}},
    {AERIAL, HEAD, {0, 1.56F, 0}},
};

// clang-format off
#define ARM(side, upper, lower)                                                                    \
    {BODY_MESH, STEEL, {upper, upper}, {(side) * 0.17F, 1.04F, 0}, {(side) * 0.35F, 1.04F, 0}, 0.09F, 2, 0, 0}, \
    {BODY_MESH, HOSE, {upper, lower}, {(side) * 0.26F, 1.04F, 0}, {(side) * 0.68F, 1.04F, 0}, 0.048F, 12, 0, 0}, \
    {BODY_MESH, PAINT, {lower, lower}, {(side) * 0.62F, 1.04F, 0}, {(side) * 0.79F, 1.04F, 0}, 0.075F, 3, 0, 0}
#define LEG(side, upper, lower)                                                                    \
    {BODY_MESH, HOSE, {lower, upper}, {(side) * 0.13F, 0.05F, 0}, {(side) * 0.13F, 0.66F, 0}, 0.06F, 12, 0, 0}, \
    {BODY_MESH, PAINT, {lower, lower}, {(side) * 0.13F, 0.075F, -0.11F}, {(side) * 0.13F, 0.075F, 0.21F}, 0.1F, 3, 0.25F, 0}

static const wmb_shape shapes[] = {
    {BODY_MESH, PAINT, {HIPS, CHEST}, {0, 0.54F, 0}, {0, 1.17F, 0}, 0.26F, 4, 0.2F, 0},
    ARM(-1, RIGHT_ARM, RIGHT_FOREARM),
    ARM(1, LEFT_ARM, LEFT_FOREARM),
    LEG(-1, RIGHT_THIGH, RIGHT_SHIN),
    LEG(1, LEFT_THIGH, LEFT_SHIN),
    {HEAD_MESH, FACE, {HEAD, HEAD}, {0, 1.16F, 0}, {0, 1.58F, 0}, 0.27F, 3, 0.12F, 0},
    {HEAD_MESH, STEEL, {HEAD, HEAD}, {-0.31F, 1.37F, 0}, {0.31F, 1.37F, 0}, 0.08F, 12, 0, 0},
    {HEAD_MESH, STEEL, {HEAD, AERIAL}, {0, 1.45F, 0}, {0, 1.74F, 0}, 0.012F, 12, 0, 0},
    {HEAD_MESH, PAINT, {AERIAL, AERIAL}, {0, 1.71F, 0}, {0, 1.8F, 0}, 0.045F, 2, 0, 0},
    {TROWEL_MESH, HOSE, {RIGHT_FOREARM, RIGHT_FOREARM}, {-0.72F, 1.04F, -0.11F}, {-0.72F, 1.04F, 0.2F}, 0.024F, 12, 0, 0},
    {TROWEL_MESH, STEEL, {RIGHT_FOREARM, RIGHT_FOREARM}, {-0.72F, 1.04F, 0.16F}, {-0.72F, 1.04F, 0.5F}, 0.095F, 1.2F, 0.88F, 0},
    {BODY_MESH, PAINT, {HIPS, CHEST}, {0, 0, 0}, {0, 1.58F, 0}, 0.26F, 4, 0.2F, 3}, // the shadow
};
// clang-format on

static const wmb_material materials[] = {
    [PAINT] = {"ois00_xbxeX", PAINT_ID, SEAMS_ID, 0},
    [FACE] = {"ois00_sbxeX", FACE_ID, 0, 0},
    [HOSE] = {"ois00_sbxeX", HOSE_ID, 0, 0},
    [STEEL] = {"ois00_sbxeX", STEEL_ID, 0, 0},
};

static const char *const meshes[] = {"body", "head", "trowel"};

static const wmb_design design = {
    .vertex_flags = 0x10337,
    .rings = 14,
    .shapes = shapes,
    .shape_count = TRW_COUNT(shapes),
    .bones = bones,
    .bone_count = TRW_COUNT(bones),
    .materials = materials,
    .material_count = TRW_COUNT(materials),
    .meshes = meshes,
    .mesh_count = TRW_COUNT(meshes),
};

void add_digger(trw_task *task, sample_list *list, const char *folder, const char *name)
{
    const sample members[] = {
        {trw_format_text(task, "%s.wmb", name), make_wmb(task, &design)},
    };
    add_sample(task, list, trw_format_text(task, "%s/%s.dat", folder, name),
               make_dat(task, members, TRW_COUNT(members), false));
}
