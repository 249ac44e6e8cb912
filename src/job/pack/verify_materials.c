#include "job/pack/verify_materials.h"

#include <stdlib.h>

#include "fit/model/new_materials.h"
#include "fit/model/new_texture.h"
#include "fit/model/properties.h"
#include "tree/open.h"

enum { MOST_ERROR = 32 }; // of 255, on average: compression stays far below that

static bool shows_image(trw_task *task, const trw_texture *wanted, const trw_node *node)
{
    trw_task scratch = trw_task_begin(task);
    trw_picture picture;
    trw_asset stored;
    bool is_alike = trw_read_new_texture(&scratch, wanted, &picture) &&
                    trw_node_decode(&scratch, node, &stored) &&
                    trw_same_size(&picture, &stored.picture);
    uint64_t error = 0;
    size_t count = is_alike ? trw_pixel_count(&picture) : 0;
    for (size_t i = 0; i < count; i++) {
        trw_color a = picture.colors[i];
        trw_color b = trw_color_at(&stored.picture, 0, i);
        error += (unsigned)(abs(a.red - b.red) + abs(a.green - b.green) + abs(a.blue - b.blue));
    }
    trw_task_abandon(task, &scratch);
    return is_alike && error <= (uint64_t)3 * MOST_ERROR * count;
}

static bool holds_material(trw_task *task, const trw_model_edit *edit, uint32_t index,
                           const trw_model *stored, const trw_material *found)
{
    const trw_material *old = &edit->old.materials.items[index];
    const trw_material *wanted = &edit->fitted.materials.items[index];
    if (wanted->extras != old->extras &&
        !trw_holds_properties(task, old->extras, wanted->extras, found->extras))
        return false;
    if (wanted->blend != old->blend && found->blend != wanted->blend)
        return false;
    for (size_t slot = 0; slot < TRW_TEXTURE_SLOTS; slot++) {
        if (trw_texture_in(wanted, slot) == trw_texture_in(old, slot))
            continue;
        bool is_gone = trw_texture_in(wanted, slot) == TRW_NONE;
        if (is_gone != (trw_texture_in(found, slot) == TRW_NONE))
            return false;
        if (is_gone)
            continue;
        const trw_texture *texture = &edit->fitted.textures.items[trw_texture_in(wanted, slot)];
        const trw_texture *back = &stored->textures.items[trw_texture_in(found, slot)];
        if (texture->picture ? strcmp(texture->name, back->name) != 0
                             : !shows_image(task, texture, back->picture))
            return false;
    }
    return true;
}

// A format may number and name its materials anew, so any that is as the user wants will do.
bool trw_verify_materials(trw_task *task, const trw_edit *edit, const trw_model *stored,
                          trw_change_lines *lines)
{
    const trw_model_edit *model = &edit->model;
    trw_map seen = {0};
    for (size_t i = 0; i < model->changes.count && trw_ok(task); i++) {
        const trw_model_change *change = &model->changes.items[i];
        if (change->what != TRW_MATERIAL_CHANGE || !change->details)
            continue;
        bool is_held = trw_map_add(task, &seen, change->index, i) != i;
        if (is_held && trw_original_material(&model->old, change->index) != change->index)
            continue; // that it is new says it all
        for (size_t k = 0; !is_held && k < stored->materials.count; k++)
            is_held =
                holds_material(task, model, change->index, stored, &stored->materials.items[k]);
        if (!is_held)
            return trw_fail(task, TROWEL_REFUSED, "%s, and the result does not show that",
                            change->text);
        trw_append(
            task, lines,
            (trowel_change){edit->origin, .text = trw_format_text(task, "%s", change->text)});
    }
    return trw_ok(task);
}
