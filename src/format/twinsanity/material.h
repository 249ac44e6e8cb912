// Crash Twinsanity: a material is a name and some shaders, each a pass over the same triangles.

#ifndef TRW_FORMAT_TWINSANITY_MATERIAL_H
#define TRW_FORMAT_TWINSANITY_MATERIAL_H

#include "asset/model.h"
#include "base/reader.h"

typedef struct trw_twin_shader {
    uint32_t type;
    uint32_t texture; // 0 if it shows none
    bool blends;
    bool has_custom_blend;
    uint8_t blend_preset;
    bool tests_alpha;
    uint8_t comparison;
    uint8_t reference;
    trw_vec2 scroll; // a second
} trw_twin_shader;

typedef struct trw_twin_material {
    const char *name;
    uint32_t draw_order;
    TRW_LIST(trw_twin_shader) shaders;
} trw_twin_material;

// What a writer must know of a material to give it to new faces.
typedef struct trw_twin_material_use {
    uint32_t id;
    bool is_for_skins; // by its first shader
} trw_twin_material_use;

// Reads the retail or the demo layout, and stops at its end.
bool trw_twin_read_material(trw_reader *reader, trw_twin_material *material);

trw_twin_material_use trw_twin_material_use_of(const trw_twin_material *material, uint32_t id);

// Fills in all of `out` but its name and texture, and gives that texture's id, or 0.
uint32_t trw_twin_translate_material(trw_task *task, const trw_twin_material *material, uint32_t id,
                                     trw_material *out);

#endif
