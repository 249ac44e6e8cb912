#include "platinum/digger.h"

#include "art.h"
#include "platinum/archive.h"
#include "platinum/model.h"
#include "platinum/motion.h"
#include "platinum/texture.h"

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
enum { PAINT_ID = 0x1D160001, FACE_ID, HOSE_ID, STEEL_ID, RIVETS_ID };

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
    [PAINT] = {"ois00_xbxeX", PAINT_ID, RIVETS_ID, 0},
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

// ---- Textures. U runs round each shape, with its front in the middle. ----

static const trw_color ORANGE = {236, 132, 38, 255};
static const trw_color CREAM = {246, 234, 205, 255};

// Alpha is shine, which the dirt takes away.
static trw_color worn(trw_color color, float u, float v)
{
    return art_mix(color, (trw_color){96, 66, 44, 160},
                   0.7F * v * art_noise(8 * u, 8 * v, 8, 3) - 0.15F);
}

static trw_color paint_body(float u, float v)
{
    return worn(fabsf(v - 0.38F) < 0.07F || fabsf(v - 0.52F) < 0.02F ? CREAM : ORANGE, u, v);
}

static trw_color paint_face(float u, float v)
{
    float x = fabsf(u - 0.5F) * 4;
    float eye = hypotf(x - 0.23F, v - 0.44F);
    bool is_smile = fabsf(hypotf(x, v - 0.4F) - 0.25F) < 0.016F && v > 0.61F;
    if (powf(x / 0.56F, 4) + powf((v - 0.5F) / 0.27F, 4) > 1)
        return worn(CREAM, u, v);
    return art_mix((trw_color){120, 240, 255, 255}, (trw_color){18, 30, 48, 255},
                   is_smile ? 0 : (eye - 0.075F) * 40);
}

static trw_color paint_hose(float u, float v)
{
    (void)u;
    return art_mix((trw_color){34, 38, 46, 255}, (trw_color){98, 106, 120, 255},
                   fabsf(sinf(14 * TRW_PI * v)));
}

static trw_color paint_steel(float u, float v)
{
    return art_mix((trw_color){140, 152, 168, 255}, (trw_color){226, 232, 240, 255},
                   art_noise(16 * u, 2 * v, 16, 5));
}

// Rivets, as a normal map with green along rising V.
static trw_color paint_rivets(float u, float v)
{
    float x = (fmodf(16 * u, 1) - 0.5F) * 4;
    float y = (fabsf(v - 0.45F) - 0.22F) * (v > 0.45F ? 28.0F : -28.0F);
    trw_vec3 normal =
        hypotf(x, y) < 1 ? trw_normalize((trw_vec3){x, y, 1}, (trw_vec3){0}) : (trw_vec3){0, 0, 1};
    return (trw_color){(uint8_t)(128 + 127 * normal.x), (uint8_t)(128 + 127 * normal.y),
                       (uint8_t)(128 + 127 * normal.z), 255};
}

static const texture_design textures[] = {
    {PAINT_ID, paint_body, 128, DXT5, 8, false},    {FACE_ID, paint_face, 256, DXT1, 9, false},
    {HOSE_ID, paint_hose, 64, DXT1, 7, false},      {STEEL_ID, paint_steel, 64, DXT1, 7, false},
    {RIVETS_ID, paint_rivets, 128, ARGB, 1, false},
};

// ---- Motions ----

static const mot_wave walk[] = {
    {-1, MOVE_Y, 2, -0.02F, 0.02F, 2, 0.25F},
    {CHEST, TURN_Y, 5, 0, 0.15F, 1, 0.5F},
    {HEAD, TURN_Z, 6, 0, 0.08F, 1, 0},
    {RIGHT_ARM, TURN_Y, 7, 0, 0.6F, 1, 0},
    {RIGHT_ARM, TURN_Z, 0, 1.15F, 0, 0, 0},
    {RIGHT_FOREARM, TURN_Y, 3, 0.6F, 0.3F, 1, 0},
    {LEFT_ARM, TURN_Y, 7, 0, 0.6F, 1, 0},
    {LEFT_ARM, TURN_Z, 0, -1.15F, 0, 0, 0},
    {LEFT_FOREARM, TURN_Y, 3, -0.6F, 0.3F, 1, 0},
    {RIGHT_THIGH, TURN_X, 4, -0.1F, 0.5F, 1, 0},
    {RIGHT_SHIN, TURN_X, 8, 0.4F, 0.4F, 1, -0.25F},
    {LEFT_THIGH, TURN_X, 4, -0.1F, 0.5F, 1, 0.5F},
    {LEFT_SHIN, TURN_X, 8, 0.4F, 0.4F, 1, 0.25F},
    {AERIAL, TURN_X, 1, 0, 0.3F, 2, 0},
};

static const mot_wave wave[] = {
    {CHEST, TURN_Z, 5, 0, 0.06F, 1, 0},      {HEAD, TURN_Z, 5, 0.1F, 0.1F, 1, 0.1F},
    {RIGHT_ARM, TURN_Z, 0, 1.1F, 0, 0, 0},   {RIGHT_FOREARM, TURN_Y, 0, 0.9F, 0, 0, 0},
    {LEFT_ARM, TURN_Z, 6, 0.5F, 0.1F, 3, 0}, {LEFT_FOREARM, TURN_Z, 6, 0.9F, 0.45F, 3, 0},
    {AERIAL, TURN_Z, 2, 0, 0.35F, 3, 0.3F},
};

void add_digger(trw_task *task, sample_list *list)
{
    sample wtp = {.path = "digger.wtp"};
    const sample members[] = {
        {"digger.wmb", make_wmb(task, &design)},
        {"digger.wta", make_texture_set(task, textures, TRW_COUNT(textures), PC, &wtp.bytes)},
        {"digger_walk.mot", make_mot(task, walk, TRW_COUNT(walk), 60, false)},
        {"digger_wave.mot", make_mot(task, wave, TRW_COUNT(wave), 120, false)},
    };
    add_sample(task, list, "PL/digger.dat", make_dat(task, members, TRW_COUNT(members), false));
    add_sample(task, list, "PL/digger.dtt", make_dat(task, &wtp, 1, false));
}
