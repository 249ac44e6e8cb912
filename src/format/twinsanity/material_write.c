#include "format/twinsanity/material_write.h"

#include <stdlib.h>

#include "base/json_in.h"
#include "fit/model/new_materials.h"
#include "fit/model/new_texture.h"
#include "format/twinsanity/fields.h"
#include "format/twinsanity/sections_write.h"
#include "format/twinsanity/texture.h"
#include "format/twinsanity/write.h"

enum { WORD = 4, DRAW_ORDER_AT = 8, NAME_AT = 12 };
enum { OPAQUE_ORDER = 2, SHARED_ORDER = 3, FIRST_BLENDED = 6, LAST_BLENDED = 19, LAST_ORDER = 26 };
enum { AT_LEAST = 5, KEEP_PIXEL = 0 };

// In a shader's fixed part. The last three count back from its end, since the demo's is shorter.
enum {
    BLENDS = 0,
    BLEND_PRESET = 1,
    TESTS_ALPHA = 2,
    COMPARISON = 3,
    REFERENCE = 4,
    ON_FAILURE = 5,
    IS_TEXTURED = 11,
    USES_STQ = 12,
    U_MOTION = 15,
    V_MOTION = 16,
    HAS_CUSTOM_BLEND = 17,
    KEEPS_DEPTH = 27,
    ANIMATES_COLOR = 28,
    IS_ANIMATED = 29,
    SPEEDS_FROM_END = 16,
    TEXTURE_FROM_END = 8,
    TYPE_FROM_END = 4,
};

typedef struct writer {
    trw_twin_draft *draft;
    trw_task *task;
    uint32_t *texture_ids; // for each fitted texture, once it is known

    // The material at hand
    uint32_t id;
    trw_buffer *bytes;
    trw_twin_material stored;
} writer;

static uint8_t *switches_of(const writer *work, const trw_twin_shader *shader)
{
    return work->bytes->data + shader->fixed_at;
}

// ---- Textures ----

static uint32_t id_in(const char *name)
{
    return name ? (uint32_t)strtoul(name, NULL, 16) : 0;
}

// As when the user has opened one of the chunk's PNGs that this model did not show.
static bool is_in_chunk(const writer *work, uint32_t id, const trw_picture *picture)
{
    const trw_twin_item *item = trw_twin_item_in(work->draft->chunk, TRW_TWIN_TEXTURE, id);
    trw_task scratch = trw_task_begin(work->task);
    trw_reader bytes = item ? trw_twin_load(&scratch, item) : (trw_reader){0};
    trw_picture old;
    bool is_there = item && trw_twin_decode_texture(&bytes, &old) && trw_same_size(&old, picture);
    for (size_t i = 0; is_there && i < trw_pixel_count(picture); i++)
        is_there = trw_looks_same(trw_color_at(&old, 0, i), picture->colors[i]);
    trw_task_abandon(work->task, &scratch);
    return is_there;
}

static uint32_t add_texture(const writer *work, const trw_texture *texture)
{
    trw_edit *edit = work->draft->edit;
    trw_edited_png png = {.origin = trw_format_text(work->task, "the image \"%s\"", texture->name)};
    if (!trw_read_new_texture(work->task, texture, &png.picture))
        return 0;
    if (is_in_chunk(work, id_in(texture->name), &png.picture))
        return id_in(texture->name);
    if (work->draft->chunk->is_xbox)
        trw_set_failure(work->task, TROWEL_REFUSED, "the Xbox's chunks take no new textures");
    return trw_twin_add_graphics(work->task, edit, TRW_TWIN_TEXTURE,
                                 trw_twin_make_texture(work->task, &png, edit->flags));
}

static uint32_t id_of_texture(const writer *work, uint32_t index)
{
    if (index == TRW_NONE)
        return 0;
    const trw_texture *texture = &work->draft->edit->model.fitted.textures.items[index];
    if (!work->texture_ids[index])
        work->texture_ids[index] =
            texture->picture ? id_in(texture->name) : add_texture(work, texture);
    return work->texture_ids[index];
}

static void set_texture(const writer *work, const trw_twin_shader *shader, uint32_t id)
{
    switches_of(work, shader)[USES_STQ] |= id && !shader->texture;
    switches_of(work, shader)[IS_TEXTURED] = id != 0;
    trw_patch_u32(work->bytes, shader->fixed_end - TEXTURE_FROM_END, id);
}

// ---- Alpha ----

// What is blended must be drawn after all that is not.
static void set_draw_order(const writer *work, bool blends)
{
    uint32_t order = work->stored.draw_order;
    if (blends ? order == OPAQUE_ORDER || order == SHARED_ORDER
               : order >= FIRST_BLENDED && order <= LAST_BLENDED)
        trw_patch_u32(work->bytes, DRAW_ORDER_AT, blends ? FIRST_BLENDED : OPAQUE_ORDER);
}

static void set_alpha_mode(const writer *work, const trw_twin_shader *shader,
                           const trw_material *wanted)
{
    uint8_t *switches = switches_of(work, shader);
    bool blends = wanted->blend == TRW_BLEND_ALPHA;
    switches[BLENDS] = blends;
    switches[BLEND_PRESET] = switches[HAS_CUSTOM_BLEND] = 0;
    switches[KEEPS_DEPTH] &= blends;
    switches[TESTS_ALPHA] = wanted->blend == TRW_BLEND_MASK;
    if (wanted->blend == TRW_BLEND_MASK) {
        switches[COMPARISON] = AT_LEAST;
        switches[REFERENCE] =
            (uint8_t)lroundf(fminf(fmaxf(wanted->alpha_cutoff, 0), 1) * TRW_TWIN_FULL_ALPHA);
        switches[ON_FAILURE] = KEEP_PIXEL;
    }
    set_draw_order(work, blends);
}

// ---- Custom properties. Each gives false for a value that it cannot store. ----

static bool set_blend(const writer *work, const trw_twin_shader *shader, const char *name)
{
    if (!name || strcmp(name, trw_twin_blend_name(shader)) == 0)
        return name != NULL;
    for (int choice = 0; choice <= TRW_TWIN_BLEND_PRESETS; choice++) {
        trw_twin_shader new = {.blends = choice > 0,
                               .blend_preset = (uint8_t)TRW_MAX(choice - 1, 0)};
        if (strcmp(name, trw_twin_blend_name(&new)) != 0)
            continue;
        uint8_t *switches = switches_of(work, shader);
        switches[BLENDS] = new.blends;
        switches[BLEND_PRESET] = new.blend_preset;
        switches[HAS_CUSTOM_BLEND] = 0;
        if (shader == work->stored.shaders.items && shader->blends != new.blends)
            set_draw_order(work, new.blends);
        return true;
    }
    return false;
}

static bool set_scroll(const writer *work, const trw_twin_shader *shader, const cJSON *speeds)
{
    const float old[] = {shader->scroll.x, shader->scroll.y};
    for (int axis = 0; axis < 2; axis++) {
        double wanted = cJSON_GetNumberValue(cJSON_GetArrayItem(speeds, axis));
        if (!(fabs(wanted) < 1e6) || cJSON_GetArraySize(speeds) != 2)
            return false;
        float speed = (float)wanted;
        if (speed == old[axis])
            continue;
        switches_of(work, shader)[U_MOTION + axis] = speed != 0 ? TRW_TWIN_STEADY_SCROLL : 0;
        trw_patch_u32(work->bytes, shader->fixed_end - SPEEDS_FROM_END + (size_t)axis * WORD,
                      trw_float_bits(axis ? 0 - speed : speed));
    }
    return true;
}

static bool set_pass_value(const writer *work, const trw_twin_shader *shader, const cJSON *value)
{
    const char *key = value->string ? value->string : "";
    if (strcmp(key, "blend") == 0)
        return set_blend(work, shader, cJSON_GetStringValue(value));
    if (strcmp(key, "scroll") == 0)
        return set_scroll(work, shader, value);
    if (strcmp(key, "texture") != 0)
        return strcmp(key, "shader") == 0 && cJSON_GetNumberValue(value) == shader->type;
    uint32_t id = id_in(cJSON_GetStringValue(value));
    if (id == shader->texture)
        return true;
    set_texture(work, shader, id);
    return trw_twin_item_in(work->draft->chunk, TRW_TWIN_TEXTURE, id) != NULL;
}

static bool set_passes(const writer *work, const cJSON *passes)
{
    if (!cJSON_IsArray(passes) || (size_t)cJSON_GetArraySize(passes) != work->stored.shaders.count)
        return false;
    const trw_twin_shader *shader = work->stored.shaders.items;
    for (const cJSON *pass = passes->child; pass; pass = pass->next, shader++) {
        for (const cJSON *value = pass->child; value; value = value->next) {
            if (!set_pass_value(work, shader, value))
                return false;
        }
    }
    return true;
}

static void set_properties(const writer *work, const char *changed)
{
    const cJSON *all =
        trw_json_parse(work->task, (trw_bytes){(const uint8_t *)changed, strlen(changed)});
    for (const cJSON *each = all ? all->child : NULL; each; each = each->next) {
        double order = cJSON_GetNumberValue(each);
        bool is_order = order == work->stored.draw_order || (order >= 0 && order <= LAST_ORDER);
        if (strcmp(each->string, "id") == 0 ? id_in(cJSON_GetStringValue(each)) == work->id
                                            : strcmp(each->string, "draw_order") == 0 && is_order)
            continue;
        if (strcmp(each->string, "passes") != 0 || !set_passes(work, each))
            trw_set_failure(work->task, TROWEL_REFUSED,
                            "its custom property \"%s\" cannot be stored: only draw_order, from 0 "
                            "to %d, and a pass's blend (none, normal, add or subtract), scroll and "
                            "texture (one of the chunk's) can change. Undo that, or leave it out "
                            "with --ignore materials",
                            each->string, LAST_ORDER);
    }
    const cJSON *order = trw_json_get(all, "draw_order");
    if (order && trw_ok(work->task))
        trw_patch_u32(work->bytes, DRAW_ORDER_AT, (uint32_t)cJSON_GetNumberValue(order));
}

// ---- New materials ----

// The game's names are Latin-1, and end with a NUL.
static void put_name(trw_buffer *out, const char *name)
{
    size_t at = out->size;
    trw_put_u32(out, 0);
    for (const uint8_t *each = (const uint8_t *)name; *each; each++) {
        if (*each < 0x80)
            trw_put_u8(out, *each);
        else if (*each >= 0xC0)
            trw_put_u8(out, *each < 0xC4 ? (uint8_t)(*each << 6 | (each[1] & 0x3F)) : '_');
    }
    trw_put_u8(out, 0);
    trw_patch_u32(out, at, (uint32_t)(out->size - at - WORD));
}

// One plain pass, of the kind that draws the original's faces.
static void put_plain_pass(trw_buffer *out, const uint8_t *old, const trw_twin_material *original)
{
    static const uint8_t keys[] = {[TRW_TWIN_UNLIT_SHADER] = 8,
                                   [TRW_TWIN_LIT_SHADER] = 4,
                                   [TRW_TWIN_SKIN_SHADER] = 2,
                                   [TRW_TWIN_SKY_SHADER] = 0x10};
    const trw_twin_shader *base = trw_twin_base_shader(original);
    uint32_t type = trw_twin_plain_shader(original);
    trw_patch_u32(out, 0, keys[type]);
    trw_patch_u32(out, WORD, 0);
    trw_put_u32(out, 1);
    trw_put_u32(out, type);
    size_t at = out->size;
    trw_put(out, old + base->fixed_at, base->fixed_end - base->fixed_at - TYPE_FROM_END);
    trw_put_u32(out, type);
    if (!trw_ok(out->task))
        return;
    out->data[at + U_MOTION] = out->data[at + V_MOTION] = 0;
    if (out->size - at == TRW_TWIN_SHADER_SIZE)
        out->data[at + ANIMATES_COLOR] = out->data[at + IS_ANIMATED] = 0;
}

static trw_buffer copy_material(trw_task *task, const trw_twin_item *item, const char *name,
                                bool is_plain)
{
    trw_buffer out = {.task = task};
    trw_reader old = trw_twin_load(task, item);
    trw_twin_material original;
    if (!trw_twin_read_material(&old, &original))
        return out;
    trw_put(&out, old.data, NAME_AT);
    put_name(&out, name);
    size_t after_name = NAME_AT + WORD + (size_t)trw_le32(old.data + NAME_AT);
    if (is_plain && original.shaders.count)
        put_plain_pass(&out, old.data, &original);
    else
        trw_put(&out, old.data + after_name, old.size - after_name);
    return out;
}

// ---- Each material ----

static bool is_new(const trw_twin_draft *draft, uint32_t material)
{
    return material >= draft->build->material_uses.count;
}

static bool has_new_alpha_mode(const trw_material *old, const trw_material *wanted)
{
    return wanted->blend != old->blend || wanted->alpha_cutoff != old->alpha_cutoff;
}

// `scratch` is the user's material, if that was made from scratch.
static bool apply(writer *work, const trw_material *old, const trw_material *wanted,
                  const trw_material *scratch)
{
    trw_reader bytes = trw_reader_of(work->task, trw_buffer_bytes(work->bytes));
    if (!trw_twin_read_material(&bytes, &work->stored))
        return false;
    bool has_new_mode = scratch || has_new_alpha_mode(old, wanted);
    bool has_new_texture = wanted->color_texture != old->color_texture;
    const trw_twin_shader *base = trw_twin_base_shader(&work->stored);
    if (base ? has_new_texture && !trw_twin_uses_uvs(base) : has_new_texture || has_new_mode)
        return trw_fail(work->task, TROWEL_REFUSED,
                        "it has no pass that could show a texture; make a new material");
    if (has_new_mode)
        set_alpha_mode(work, base, scratch ? scratch : wanted);
    if (has_new_texture)
        set_texture(work, base, id_of_texture(work, wanted->color_texture));
    if (wanted->extras != old->extras)
        set_properties(work, wanted->extras);
    return trw_ok(work->task);
}

static bool write_material(writer *work, const trw_model_change *change,
                           trw_twin_materials *materials)
{
    trw_task *task = work->task;
    const trw_model_edit *model = &work->draft->edit->model;
    const trw_material *old = &model->old.materials.items[change->index];
    const trw_material *wanted = &model->fitted.materials.items[change->index];
    const trw_material *scratch =
        is_new(work->draft, change->index) &&
                trw_is_from_scratch(model, change->index, change->edited_index)
            ? &model->edited.materials.items[change->edited_index]
            : NULL;
    trw_twin_material_use *use = &materials->uses[change->index];
    work->id = use->id;
    if (wanted->normal_texture != TRW_NONE || wanted->occlusion_texture != TRW_NONE)
        return trw_fail(task, TROWEL_REFUSED, "the game has no normal or occlusion maps");
    materials->tints[change->index] = wanted->color;
    if (old->color.w != 1 && (wanted->color.w == old->color.w || scratch))
        materials->tints[change->index].w =
            scratch && scratch->blend != TRW_BLEND_OPAQUE ? scratch->color.w : 1;

    if (is_new(work->draft, change->index)) {
        trw_buffer bytes = copy_material(task, use->item, old->name, scratch != NULL);
        work->bytes = &bytes;
        if (apply(work, old, wanted, scratch))
            use->id = trw_twin_add_graphics(task, work->draft->edit, TRW_TWIN_MATERIAL,
                                            trw_buffer_bytes(&bytes));
        work->bytes = NULL;
        return trw_ok(task);
    }
    if (wanted->extras == old->extras && wanted->color_texture == old->color_texture &&
        !has_new_alpha_mode(old, wanted))
        return true;
    work->bytes = trw_twin_bytes_of(work->draft, use->item);
    return work->bytes && apply(work, old, wanted, NULL) &&
           (trw_twin_holds(task, use->item, trw_buffer_bytes(work->bytes)) ||
            trw_twin_require_own(work->draft, use->item));
}

bool trw_twin_write_materials(trw_twin_draft *draft, trw_twin_materials *materials)
{
    trw_task *task = draft->task;
    const trw_model_edit *model = &draft->edit->model;
    size_t count = model->old.materials.count;
    writer work = {draft, task,
                   .texture_ids = trw_new(task, uint32_t, model->fitted.textures.count)};
    materials->uses = trw_new(task, trw_twin_material_use, count);
    materials->tints = trw_new(task, trw_vec4, count);
    for (uint32_t i = 0; i < count && trw_ok(task); i++) {
        uint32_t original = is_new(draft, i) ? trw_original_material(&model->old, i) : i;
        if (original < draft->build->material_uses.count)
            materials->uses[i] = draft->build->material_uses.items[original];
        materials->tints[i] = (trw_vec4){1, 1, 1, 1};
        const trw_model_change *change = trw_twin_first_change(draft, TRW_MATERIAL_CHANGE, i);
        if (change && !write_material(&work, change, materials))
            return trw_prefix_failure(task, "the material \"%s\"",
                                      model->old.materials.items[i].name);
    }
    return trw_ok(task);
}
