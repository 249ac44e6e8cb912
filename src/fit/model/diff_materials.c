#include "fit/model/diff_materials.h"

#include "fit/model/names.h"
#include "fit/model/properties.h"
#include "fit/model/refusal.h"

#define TOLERANCE 1e-3F

uint32_t *trw_match_materials(trw_task *task, const trw_model *old, const trw_model *edited)
{
    trw_name_index names = {0};
    for (uint32_t i = 0; i < old->materials.count; i++)
        trw_index_name(task, &names, old->materials.items[i].name, i);
    uint32_t *materials = trw_new(task, uint32_t, edited->materials.count);
    for (size_t i = 0; materials && i < edited->materials.count; i++)
        materials[i] = trw_look_up_name(&names, edited->materials.items[i].name);
    return materials;
}

// A copy shares the very text of its original's custom properties.
uint32_t trw_original_material(const trw_model *old, uint32_t material)
{
    const char *extras = material == TRW_NONE ? NULL : old->materials.items[material].extras;
    for (uint32_t i = 0; extras && i < material; i++) {
        if (old->materials.items[i].extras == extras)
            return i;
    }
    return material;
}

static bool differ(float a, float b)
{
    return fabsf(a - b) > TOLERANCE;
}

// Blender has one mode for both ways and none that mirrors, so it cannot keep the others.
static bool has_new_wrap(const trw_material *old, const trw_material *now)
{
    trw_wrap was = old->sampler.wrap_u;
    bool may_be_lost = was != old->sampler.wrap_v || was == TRW_WRAP_MIRROR ||
                       (was == TRW_WRAP_CLAMP && now->color_texture == TRW_NONE);
    return !may_be_lost && (now->sampler.wrap_u != was || now->sampler.wrap_v != was);
}

static const char *find_changed_setting(const trw_material *old, const trw_material *now)
{
    if (old->is_double_sided != now->is_double_sided)
        return "backface culling";
    if (old->is_unlit != now->is_unlit)
        return "way to be lit";
    return has_new_wrap(old, now) ? "way to repeat its texture" : now->other_setting;
}

static void note_look(trw_task *task, trw_model_edit *edit, uint32_t old, uint32_t now,
                      const char *what)
{
    trw_add_change(task, edit, TRW_MATERIAL_CHANGE, old, now, "the material \"%s\" has a new %s",
                   edit->edited.materials.items[now].name, what);
    trw_mark_fitted_for(task, edit, TRW_MATERIAL_LOOKS);
}

static void diff_looks(trw_task *task, trw_model_edit *edit, uint32_t index, uint32_t edited_index)
{
    const trw_material *old = &edit->old.materials.items[index];
    const trw_material *now = &edit->edited.materials.items[edited_index];
    trw_material *fitted = &edit->fitted.materials.items[index];
    trw_vec4 tint = now->color;
    tint.w = now->blend == TRW_BLEND_OPAQUE ? old->color.w : tint.w;
    if (differ(old->color.x, tint.x) || differ(old->color.y, tint.y) ||
        differ(old->color.z, tint.z) || differ(old->color.w, tint.w)) {
        fitted->color = tint;
        note_look(task, edit, index, edited_index, "tint");
    }
    // From 4.2 on, Blender takes the mode from the nodes, and with no texture there may be none.
    bool may_lose_mode = now->color_texture == TRW_NONE && old->blend != TRW_BLEND_OPAQUE;
    bool has_new_mode = old->blend != now->blend && !may_lose_mode;
    if (has_new_mode || (old->blend == TRW_BLEND_MASK && now->blend == TRW_BLEND_MASK &&
                         differ(old->alpha_cutoff, now->alpha_cutoff))) {
        fitted->blend = now->blend;
        fitted->alpha_cutoff = now->alpha_cutoff;
        note_look(task, edit, index, edited_index, has_new_mode ? "alpha mode" : "alpha cutoff");
    }
}

void trw_diff_materials(trw_task *task, trw_model_edit *edit, const uint32_t *matches)
{
    const trw_model *edited = &edit->edited;
    trw_material *fitted =
        trw_copy(task, edit->old.materials.items, edit->old.materials.count * sizeof *fitted);
    if (!fitted)
        return;
    edit->fitted.materials.items = fitted;
    edit->fitted.materials.capacity = edit->old.materials.count;
    for (uint32_t i = 0; i < edited->materials.count; i++) {
        const trw_material *now = &edited->materials.items[i];
        if (matches[i] == TRW_NONE) {
            trw_add_change(task, edit, TRW_MATERIAL_CHANGE, TRW_NONE, i,
                           "the material \"%s\" is new", now->name);
            continue;
        }
        const trw_material *old = &edit->old.materials.items[matches[i]];
        const char *setting = find_changed_setting(old, now);
        const char *property = trw_find_changed_property(task, old->extras, now->extras);
        if (property) {
            trw_add_change(task, edit, TRW_MATERIAL_CHANGE, matches[i], i,
                           "the material \"%s\" has a new value for the custom property \"%s\"",
                           now->name, property);
            trw_mark_fitted(task, edit);
            fitted[matches[i]].extras = trw_changed_properties(task, old->extras, now->extras);
        }
        diff_looks(task, edit, matches[i], i);
        if (setting)
            trw_add_change(task, edit, TRW_MATERIAL_CHANGE, matches[i], i,
                           "the material \"%s\" has a new %s", now->name, setting);
    }
}
