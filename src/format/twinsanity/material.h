// Crash Twinsanity: a material is a name and some shaders, each a pass over the same triangles.

#ifndef TRW_FORMAT_TWINSANITY_MATERIAL_H
#define TRW_FORMAT_TWINSANITY_MATERIAL_H

#include "asset/model.h"
#include "base/reader.h"

// The types that do nothing but show a texture.
enum {
    TRW_TWIN_UNLIT_SHADER = 1,
    TRW_TWIN_LIT_SHADER = 2,
    TRW_TWIN_SKIN_SHADER = 4,
    TRW_TWIN_SKY_SHADER = 10,
};

enum {
    TRW_TWIN_SHADER_SIZE = 90, // of the fixed part
    TRW_TWIN_BLEND_PRESETS = 3,
    TRW_TWIN_STEADY_SCROLL = 2,
    TRW_TWIN_FULL_ALPHA = 128,
};

typedef struct trw_twin_shader {
    uint32_t type;
    uint32_t texture; // 0 if it shows none
    bool blends;
    bool has_custom_blend;
    uint8_t blend_preset;
    bool tests_alpha;
    uint8_t comparison;
    uint8_t reference;
    trw_vec2 scroll;            // a second
    size_t fixed_at, fixed_end; // in the reader
} trw_twin_shader;

typedef struct trw_twin_material {
    const char *name;
    uint32_t draw_order;
    TRW_LIST(trw_twin_shader) shaders;
} trw_twin_material;

// What a writer must know of a material to give it to new faces.
typedef struct trw_twin_material_use {
    const struct trw_twin_item *item;
    uint32_t id;
    bool is_for_skins; // by its first shader
} trw_twin_material_use;

// Reads the retail or the demo layout, and stops at its end.
bool trw_twin_read_material(trw_reader *reader, trw_twin_material *material);

// The pass that glTF shows; NULL if there is none.
const trw_twin_shader *trw_twin_base_shader(const trw_twin_material *material);
// The plain type for the faces that the material is on.
uint32_t trw_twin_plain_shader(const trw_twin_material *material);
bool trw_twin_uses_uvs(const trw_twin_shader *shader);
const char *trw_twin_blend_name(const trw_twin_shader *shader);

// Fills in all of `out` but its name and texture, and gives that texture's id, or 0.
uint32_t trw_twin_translate_material(trw_task *task, const trw_twin_material *material, uint32_t id,
                                     trw_material *out);

#endif
