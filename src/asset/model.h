// Models, in glTF's terms: Y up, right-handed, counter-clockwise, with the UV origin at the top
// left. Parts refer to each other by index. All zeros is an empty model.
//
// A format fills one in with the numbers that it finds. Before any writer sees it, the validator
// checks every index and brings the numbers into the ranges that glTF allows.

#ifndef TRW_ASSET_MODEL_H
#define TRW_ASSET_MODEL_H

#include "asset/math.h"
#include "asset/picture.h"

#define TRW_NONE UINT32_MAX

enum { TRW_UV_SETS = 2, TRW_INFLUENCES = 4 };

typedef struct trw_influences {
    uint16_t joints[TRW_INFLUENCES]; // positions in the skin's list
    float weights[TRW_INFLUENCES];   // at any scale, in any order
} trw_influences;

// How far apart the values lie that a file can hold, where it has whole numbers for them; or 0.
typedef struct trw_steps {
    float position, uv, color, weight;
} trw_steps;

// Triangles with one material. Every array but `positions` may be NULL.
typedef struct trw_primitive {
    uint32_t material; // or TRW_NONE
    bool is_points;    // each vertex is drawn alone, and there are no indices
    size_t vertex_count;
    trw_vec3 *positions;
    trw_vec3 *normals;  // of any length, even zero
    trw_vec4 *tangents; // w is the sign of the bitangent
    trw_vec2 *uvs[TRW_UV_SETS];
    trw_vec4 *colors; // linear
    trw_influences *influences;
    trw_vec3 *morphs; // for each of the mesh's morph targets, an offset for each vertex
    size_t index_count;
    uint32_t *indices;
    bool is_lines; // with is_points: each two of them are the ends of a line

    // Only in an edited model: what its exporter may have spoilt.
    bool has_scrambled_colors; // each belongs to some other vertex
    bool may_lack_alpha;       // its colours are then opaque
    bool has_rough_normals;    // those at slivers and folds may be made up
    trw_steps steps;
} trw_primitive;

// Primitives that draw nothing, and meshes with no others, are left out of the output.
typedef struct trw_mesh {
    const char *name;
    uint32_t morph_count;
    TRW_LIST(trw_primitive) primitives;
    const void *origin; // what `decode` made it from, for the format's writer
} trw_mesh;

typedef struct trw_texture {
    const char *name;
    // The picture asset that it shows. If that cannot be decoded, the model goes without.
    const struct trw_node *picture;
    bool inverts_green; // a normal map made for Direct3D
    trw_bytes png;      // filled in on the way to the writer
    uint32_t palette;   // of the picture
    // In place of `picture`: one that `decode` has put together, and that no edit can go back into.
    const trw_picture *composed;
} trw_texture;

typedef enum trw_wrap { TRW_WRAP_REPEAT, TRW_WRAP_MIRROR, TRW_WRAP_CLAMP } trw_wrap;

typedef struct trw_sampler {
    trw_wrap wrap_u, wrap_v;
    bool is_nearest; // texels are not blended
} trw_sampler;

typedef enum trw_blend { TRW_BLEND_OPAQUE, TRW_BLEND_MASK, TRW_BLEND_ALPHA } trw_blend;

typedef struct trw_material {
    const char *name;
    const char *extras; // a JSON object, or NULL
    trw_vec4 color;
    uint32_t color_texture; // each may be TRW_NONE
    uint32_t normal_texture;
    uint32_t occlusion_texture; // on the second UV set
    trw_sampler sampler;        // of the colour texture
    trw_blend blend;
    float alpha_cutoff;
    bool is_double_sided;
    bool is_unlit;
    const char *other_setting; // only in an edited model: one that the fields above cannot hold
} trw_material;

// A place in the scene: a group, a joint, or an instance of a mesh.
typedef struct trw_object {
    const char *name;
    const char *extras; // a JSON object, or NULL
    uint32_t parent;    // an earlier object, or TRW_NONE
    uint32_t mesh;      // or TRW_NONE
    uint32_t skin;      // or TRW_NONE; a mesh with influences needs one
    trw_transform transform;
    bool is_bone;         // in the game, whether or not a skin has it as a joint
    bool is_lower_detail; // a distant mesh or a shadow, which only --all-lods shows
} trw_object;

typedef struct trw_skin {
    size_t joint_count;
    uint32_t *joints; // objects, all below one root
    trw_matrix *inverse_binds;
} trw_skin;

typedef enum trw_property {
    TRW_TRANSLATION,   // 3 floats a key
    TRW_ROTATION,      // 4
    TRW_SCALE,         // 3
    TRW_MORPH_WEIGHTS, // one for each morph target of the object's mesh
} trw_property;

typedef struct trw_channel {
    uint32_t object;
    trw_property property;
    bool is_stepped; // otherwise linear
    size_t key_count;
    const float *times; // seconds, rising; channels that share this array share it in the output
    float *values;
} trw_channel;

typedef struct trw_animation {
    const char *name;
    TRW_LIST(trw_channel) channels;
    // A character may have thousands. One with this hook has no channels until it is loaded, and
    // the validator never sees those.
    void (*load)(trw_task *task, struct trw_animation *animation);
    const void *origin;
} trw_animation;

typedef struct trw_model {
    TRW_LIST(trw_object) objects;
    TRW_LIST(trw_mesh) meshes;
    TRW_LIST(trw_material) materials;
    TRW_LIST(trw_texture) textures;
    TRW_LIST(trw_skin) skins;
    TRW_LIST(trw_animation) animations;
    const void *origin; // as a mesh's
} trw_model;

// These append an item with neutral values. The address holds until the next one is added; its
// index is the list's count less one. NULL on failure.
trw_object *trw_model_add_object(trw_task *task, trw_model *model, const char *name,
                                 uint32_t parent);
trw_material *trw_model_add_material(trw_task *task, trw_model *model, const char *name);

// A morph target is named this and its number, as Blender names one that has no name.
#define TRW_MORPH_NAME "target_"

// The index of the item added last.
#define trw_last(list) ((uint32_t)((list).count - 1))

// With its channels, which may lie in `task`. It has none on failure.
trw_animation trw_load_animation(trw_task *task, const trw_animation *animation);

size_t trw_channel_width(const trw_model *model, const trw_channel *channel);
size_t trw_triangle_count(const trw_mesh *mesh);
bool trw_primitive_is_empty(const trw_primitive *primitive);

#endif
