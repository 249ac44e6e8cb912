#include "fit/model/new_materials.h"

#include <string.h>

#include "fit/model/diff_materials.h"
#include "fit/model/names.h"
#include "fit/model/properties.h"
#include "fit/model/refusal.h"

enum { MOST_NEW = 256 }; // each is compared with all the old ones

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

static const trw_texture *texture_of(const trw_model *model, const trw_material *material,
                                     size_t slot)
{
    static const trw_texture none = {.name = ""};
    uint32_t index = trw_texture_in(material, slot);
    return index == TRW_NONE ? &none : &model->textures.items[index];
}

static bool are_alike(trw_task *task, const trw_model *model, const trw_material *a,
                      const trw_material *b)
{
    for (size_t slot = 0; slot < TRW_TEXTURE_SLOTS; slot++) {
        trw_bytes first = texture_of(model, a, slot)->png;
        trw_bytes second = texture_of(model, b, slot)->png;
        if (first.size != second.size ||
            (first.size && memcmp(first.data, second.data, first.size) != 0))
            return false;
    }
    return !trw_find_changed_property(task, a->extras, b->extras) &&
           !trw_find_changed_property(task, b->extras, a->extras);
}

// The one with the most custom properties in common, and then with the same picture.
static uint32_t guess_original(trw_task *task, const trw_model_edit *edit, const trw_material *now)
{
    const char *image = texture_of(&edit->edited, now, TRW_COLOR_SLOT)->name;
    uint32_t best = TRW_NONE;
    size_t most = 1;
    for (uint32_t i = 0; i < edit->old.materials.count; i++) {
        const trw_material *old = &edit->old.materials.items[i];
        size_t score = 2 * trw_count_same_properties(task, old->extras, now->extras) +
                       trw_is_same_name(texture_of(&edit->old, old, TRW_COLOR_SLOT)->name, image);
        best = score > most ? i : best;
        most = TRW_MAX(most, score);
    }
    return best;
}

// For each old material, the edited one that goes on being it: that with its very name, or else
// the first with a suffix.
static uint32_t *find_successors(trw_task *task, const trw_model_edit *edit,
                                 const uint32_t *matches)
{
    uint32_t *successors = trw_new(task, uint32_t, edit->old.materials.count);
    for (int is_exact = 0; successors && is_exact < 2; is_exact++) {
        for (uint32_t i = (uint32_t)edit->edited.materials.count; i-- > 0;) {
            const char *name =
                matches[i] == TRW_NONE ? NULL : edit->old.materials.items[matches[i]].name;
            if (name && (!is_exact || strcmp(name, edit->edited.materials.items[i].name) == 0))
                successors[matches[i]] = i;
        }
    }
    return successors;
}

static bool *find_used(trw_task *task, const trw_model *model)
{
    bool *is_used = trw_new(task, bool, model->materials.count);
    for (size_t m = 0; is_used && m < model->meshes.count; m++) {
        for (size_t p = 0; p < model->meshes.items[m].primitives.count; p++) {
            uint32_t material = model->meshes.items[m].primitives.items[p].material;
            if (material != TRW_NONE)
                is_used[material] = true;
        }
    }
    return is_used;
}

void trw_add_new_materials(trw_task *task, trw_model_edit *edit)
{
    const trw_model *edited = &edit->edited;
    trw_model grown = {0};
    for (size_t i = 0; i < edit->old.materials.count; i++)
        trw_append(task, &grown.materials, edit->old.materials.items[i]);
    const uint32_t *matches = trw_match_materials(task, &edit->old, edited);
    const uint32_t *successors = matches ? find_successors(task, edit, matches) : NULL;
    const bool *is_used = find_used(task, edited);
    size_t new_count = 0;
    for (uint32_t i = 0; successors && is_used && i < edited->materials.count; i++) {
        const trw_material *now = &edited->materials.items[i];
        uint32_t original = matches[i];
        if (!is_used[i] ||
            (original != TRW_NONE &&
             (successors[original] == i ||
              are_alike(task, edited, now, &edited->materials.items[successors[original]]))))
            continue;
        if (++new_count > MOST_NEW) {
            trw_set_failure(task, TROWEL_REFUSED, "it has more than %d new materials", MOST_NEW);
            return;
        }
        original = original == TRW_NONE ? guess_original(task, edit, now) : original;
        if (original == TRW_NONE || !edit->old.materials.items[original].extras)
            continue;
        trw_material copy = edit->old.materials.items[original];
        copy.name = now->name;
        trw_append(task, &grown.materials, copy);
        trw_add_change(task, edit, TRW_MATERIAL_CHANGE, trw_last(grown.materials), i,
                       "the material \"%s\" is new", now->name);
        trw_mark_fitted(task, edit);
    }
    if (trw_ok(task))
        edit->old.materials = grown.materials;
}
