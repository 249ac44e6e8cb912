#include "fit/model/new_materials.h"

#include <string.h>

#include "fit/model/diff_materials.h"
#include "fit/model/match_objects.h"
#include "fit/model/names.h"
#include "fit/model/properties.h"
#include "fit/model/refusal.h"

enum { MOST_NEW = 256 }; // each is compared with all the old ones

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
    size_t most = *image ? 0 : 1;
    for (uint32_t i = 0; i < edit->old.materials.count; i++) {
        const trw_material *old = &edit->old.materials.items[i];
        size_t score = 2 * trw_count_same_properties(task, old->extras, now->extras) +
                       trw_is_same_name(texture_of(&edit->old, old, TRW_COLOR_SLOT)->name, image);
        best = score > most ? i : best;
        most = TRW_MAX(most, score);
    }
    return best;
}

// ---- Materials that were made from scratch ----

bool trw_is_from_scratch(const trw_model_edit *edit, uint32_t old, uint32_t edited)
{
    const trw_material *now = &edit->edited.materials.items[edited];
    uint32_t original = trw_original_material(&edit->old, old);
    return original != old && !now->extras &&
           !trw_is_same_name(edit->old.materials.items[original].name, now->name);
}

static uint32_t first_user(const trw_model *model, uint32_t material)
{
    for (uint32_t i = 0; i < model->objects.count; i++) {
        uint32_t mesh = model->objects.items[i].mesh;
        for (size_t p = 0; mesh != TRW_NONE && p < model->meshes.items[mesh].primitives.count;
             p++) {
            if (model->meshes.items[mesh].primitives.items[p].material == material)
                return i;
        }
    }
    return TRW_NONE;
}

// That of the object which it is on; or else of one on the same bone, of a skin, or of any.
static uint32_t material_of_host(const trw_model_edit *edit, uint32_t material)
{
    uint32_t user = first_user(&edit->edited, material);
    if (user == TRW_NONE)
        return TRW_NONE;
    const trw_object *now = &edit->edited.objects.items[user];
    uint32_t best = TRW_NONE;
    int most = -1;
    for (uint32_t i = 0; i < edit->old.objects.count; i++) {
        const trw_object *old = &edit->old.objects.items[i];
        if (!trw_shows_mesh(&edit->old, i) || old->is_lower_detail)
            continue;
        bool is_on_its_bone = old->parent != TRW_NONE && now->parent != TRW_NONE &&
                              now->skin == TRW_NONE &&
                              edit->old.objects.items[old->parent].is_bone &&
                              trw_is_same_name(trw_object_name(&edit->old, old->parent),
                                               trw_object_name(&edit->edited, now->parent));
        int score = 4 * trw_is_same_name(old->name, now->name) + 2 * is_on_its_bone +
                    (old->skin != TRW_NONE);
        best = score > most ? edit->old.meshes.items[old->mesh].primitives.items->material : best;
        most = TRW_MAX(most, score);
    }
    return best;
}

// An editor's defaults are no edit, and faces without colours are white there.
static void adopt(trw_task *task, trw_model_edit *edit, uint32_t material,
                  const trw_material *original)
{
    trw_material *now = &edit->edited.materials.items[material];
    now->is_double_sided = original->is_double_sided;
    now->is_unlit = original->is_unlit;
    if (now->other_setting && strcmp(now->other_setting, "emission") != 0)
        now->other_setting = NULL;
    for (size_t m = 0; edit->stores & TRW_MATERIAL_LOOKS && m < edit->edited.meshes.count; m++) {
        for (size_t p = 0; p < edit->edited.meshes.items[m].primitives.count; p++) {
            trw_primitive *primitive = &edit->edited.meshes.items[m].primitives.items[p];
            if (primitive->material != material || primitive->colors)
                continue;
            primitive->colors = trw_new(task, trw_vec4, primitive->vertex_count);
            for (size_t i = 0; primitive->colors && i < primitive->vertex_count; i++)
                primitive->colors[i] = (trw_vec4){1, 1, 1, 1};
        }
    }
}

// ---- All of them ----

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
        original = original == TRW_NONE ? material_of_host(edit, i) : original;
        if (original == TRW_NONE || !edit->old.materials.items[original].extras)
            continue;
        trw_material copy = edit->old.materials.items[original];
        if (matches[i] == TRW_NONE && !now->extras)
            adopt(task, edit, i, &copy);
        copy.name = now->name;
        trw_append(task, &grown.materials, copy);
        trw_add_change(task, edit, TRW_MATERIAL_CHANGE, trw_last(grown.materials), i,
                       "the material \"%s\" is new", now->name);
        trw_mark_fitted(task, edit);
    }
    if (trw_ok(task))
        edit->old.materials = grown.materials;
}
