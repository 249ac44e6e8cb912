#include "format/twinsanity/material.h"

#include <inttypes.h>

#include "base/json.h"
#include "format/twinsanity/fields.h"
#include "format/twinsanity/tracks.h"

enum { DEMO_FIXED_SIZE = 88, ALWAYS = 1, GREATER = 6 };

typedef struct shader_type {
    uint8_t parameter_size;
    bool is_lit;
    bool ignores_uvs;
    bool copies_screen;
} shader_type;

static shader_type traits_of(uint32_t type)
{
    static const shader_type types[] = {
        [TRW_TWIN_LIT_SHADER] = {.is_lit = true},
        [TRW_TWIN_SKIN_SHADER] = {.is_lit = true},
        [12] = {.is_lit = true, .ignores_uvs = true},
        [15] = {.is_lit = true, .ignores_uvs = true},
        [16] = {4, .ignores_uvs = true, .copies_screen = true},
        [17] = {4, .ignores_uvs = true, .copies_screen = true},
        [22] = {.ignores_uvs = true},
        [23] = {.parameter_size = 12},
        [24] = {4, .ignores_uvs = true, .copies_screen = true},
        [26] = {.parameter_size = 20},
        [28] = {.parameter_size = 8},
    };
    return type < TRW_COUNT(types) ? types[type] : (shader_type){0};
}

// The fixed part ends with the type again, two bytes sooner in the demo.
static bool is_demo(const trw_reader *reader, uint32_t type)
{
    bool may_be_retail = trw_reader_left(reader) >= TRW_TWIN_SHADER_SIZE &&
                         trw_twin_peek(reader, TRW_TWIN_SHADER_SIZE - sizeof type) == type;
    return !may_be_retail && trw_reader_left(reader) >= DEMO_FIXED_SIZE &&
           trw_twin_peek(reader, DEMO_FIXED_SIZE - sizeof type) == type;
}

static void read_shader(trw_reader *reader, trw_twin_shader *shader)
{
    shader->type = trw_read_u32(reader, "type");
    trw_read_array(reader, traits_of(shader->type).parameter_size, 1, "parameters");
    bool is_short = is_demo(reader, shader->type);
    shader->fixed_at = reader->position;
    shader->blends = trw_read_u8(reader, "blending");
    shader->blend_preset = trw_read_u8(reader, "blend preset");
    shader->tests_alpha = trw_read_u8(reader, "alpha test");
    shader->comparison = trw_read_u8(reader, "alpha comparison");
    shader->reference = trw_read_u8(reader, "alpha reference");
    trw_read_array(reader, 6, 1, "further tests and shading");
    bool is_textured = trw_read_u8(reader, "textured");
    trw_read_array(reader, 3, 1, "coordinates, fog and context");
    bool scrolls_u = trw_read_u8(reader, "U motion") == TRW_TWIN_STEADY_SCROLL;
    bool scrolls_v = trw_read_u8(reader, "V motion") == TRW_TWIN_STEADY_SCROLL;
    shader->has_custom_blend = trw_read_u8(reader, "custom blend");
    trw_read_array(reader, 5, 1, "custom blend terms");
    trw_read_array(reader, 5, 1, "filter, shadow and depth switches");
    bool is_animated = false;
    if (!is_short) {
        trw_read_u8(reader, "animated colour");
        is_animated = trw_read_u8(reader, "has animation");
    }
    trw_read_array(reader, 2, sizeof(uint16_t), "mip selection");
    trw_read_array(reader, 1, TRW_TWIN_VECTOR_SIZE, "unused");
    trw_read_array(reader, 1, TRW_TWIN_VECTOR_SIZE, "constant colour");
    trw_read_array(reader, 2, sizeof(float), "scroll phase");
    float u_speed = trw_read_f32(reader, "U speed");
    float v_speed = trw_read_f32(reader, "V speed");
    shader->scroll = (trw_vec2){scrolls_u ? u_speed : 0, scrolls_v ? 0 - v_speed : 0};
    uint32_t texture = trw_read_u32(reader, "texture id");
    shader->texture = is_textured ? texture : 0;
    trw_read_u32(reader, "type again");
    shader->fixed_end = reader->position;
    if (is_animated) {
        trw_read_u32(reader, "animation header");
        trw_twin_read_block(reader, sizeof(int16_t), &(trw_twin_block){0});
    }
}

bool trw_twin_read_material(trw_reader *reader, trw_twin_material *material)
{
    *material = (trw_twin_material){0};
    trw_read_u64(reader, "shader keys");
    material->draw_order = trw_read_u32(reader, "draw order");
    material->name = trw_twin_read_text(reader, "name");
    uint32_t count = trw_read_count(reader, DEMO_FIXED_SIZE, "shader count");
    for (uint32_t i = 0; i < count && trw_reader_ok(reader); i++) {
        trw_reader_label(reader, "shader", i);
        trw_twin_shader shader = {0};
        read_shader(reader, &shader);
        trw_append(reader->task, &material->shaders, shader);
    }
    return trw_reader_ok(reader);
}

const char *trw_twin_blend_name(const trw_twin_shader *shader)
{
    static const char *const presets[TRW_TWIN_BLEND_PRESETS] = {"normal", "add", "subtract"};
    if (!shader->blends)
        return "none";
    bool is_preset = !shader->has_custom_blend && shader->blend_preset < TRW_COUNT(presets);
    return is_preset ? presets[shader->blend_preset] : "custom";
}

// glTF has one pass and one way to blend, so the game's own account goes along.
static const char *extras_of(trw_task *task, const trw_twin_material *material, uint32_t id)
{
    trw_buffer json = {.task = task};
    trw_json_open_object(&json, NULL);
    trw_json_text(&json, "id", trw_format_text(task, "%08" PRIx32, id));
    trw_json_integer(&json, "draw_order", material->draw_order);
    trw_json_open_array(&json, "passes");
    for (size_t i = 0; i < material->shaders.count; i++) {
        const trw_twin_shader *shader = &material->shaders.items[i];
        trw_json_open_object(&json, NULL);
        trw_json_integer(&json, "shader", shader->type);
        trw_json_text(&json, "blend", trw_twin_blend_name(shader));
        if (shader->texture)
            trw_json_text(&json, "texture", trw_format_text(task, "%08" PRIx32, shader->texture));
        trw_json_floats(&json, "scroll", (float[]){shader->scroll.x, shader->scroll.y}, 2);
        trw_json_close_object(&json);
    }
    trw_json_close_array(&json);
    trw_json_close_object(&json);
    return trw_buffer_text(&json);
}

bool trw_twin_uses_uvs(const trw_twin_shader *shader)
{
    return !traits_of(shader->type).ignores_uvs;
}

static bool shows_texture(const trw_twin_shader *shader)
{
    return shader->texture && trw_twin_uses_uvs(shader);
}

const trw_twin_shader *trw_twin_base_shader(const trw_twin_material *material)
{
    for (size_t i = 0; i < material->shaders.count; i++) {
        if (shows_texture(&material->shaders.items[i]))
            return &material->shaders.items[i];
    }
    return material->shaders.count ? material->shaders.items : NULL;
}

uint32_t trw_twin_plain_shader(const trw_twin_material *material)
{
    uint32_t first = material->shaders.count ? material->shaders.items->type : 0;
    if (first == TRW_TWIN_SKIN_SHADER || first == TRW_TWIN_SKY_SHADER)
        return first;
    return traits_of(first).is_lit ? TRW_TWIN_LIT_SHADER : TRW_TWIN_UNLIT_SHADER;
}

uint32_t trw_twin_translate_material(trw_task *task, const trw_twin_material *material, uint32_t id,
                                     trw_material *out)
{
    out->extras = extras_of(task, material, id);
    out->is_double_sided = true;
    const trw_twin_shader *base = trw_twin_base_shader(material);
    if (!base)
        return 0;
    out->is_unlit = !traits_of(base->type).is_lit;
    if (traits_of(base->type).copies_screen) {
        // Heat haze and ripples, which as a solid surface would hide what they only disturb.
        out->blend = TRW_BLEND_ALPHA;
        out->color.w = 0.125F;
    } else if (base->blends) {
        out->blend = TRW_BLEND_ALPHA;
    } else if (base->tests_alpha && base->comparison != ALWAYS) {
        // glTF keeps what equals the cutoff, so "greater than 0" needs one above 0.
        float least = base->comparison == GREATER ? 1 : 0;
        out->blend = TRW_BLEND_MASK;
        out->alpha_cutoff = fmaxf(base->reference, least) / TRW_TWIN_FULL_ALPHA;
    }
    return shows_texture(base) ? base->texture : 0;
}
