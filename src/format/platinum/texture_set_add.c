#include "format/platinum/texture_set_add.h"

#include <inttypes.h>
#include <stdlib.h>

#include "fit/model/new_texture.h"
#include "format/dds/image.h"
#include "format/platinum/game_index.h"
#include "format/platinum/platinum.h"
#include "tree/relist.h"

uint32_t trw_texture_id(const trw_texture *texture)
{
    if (texture->picture)
        return (uint32_t)strtoull(texture->name, NULL, 16);
    uint64_t hash = trw_hash(texture->png.data, texture->png.size) + texture->inverts_green;
    return (uint32_t)hash & INT32_MAX;
}

// The set with the model's name, or else one in the same archive that it draws on.
static const trw_node *find_own_set(trw_task *task, const trw_node *model, const trw_model *old)
{
    const trw_node *node = trw_find_same_stem(task, model, "wta");
    node = node ? node : trw_find_same_stem(task, model, "wtb");
    for (size_t i = 0; !node && i < old->textures.count; i++) {
        const trw_node *set = trw_node_parent(old->textures.items[i].picture);
        node = trw_node_parent(set) == trw_node_parent(model) ? set : NULL;
    }
    if (node && trw_node_format(task, node) == &trw_format_texture_set)
        return node;
    trw_set_failure(
        task, TROWEL_REFUSED,
        "a new image needs a texture set beside the model: a WTA with its WTP, or a WTB");
    return NULL;
}

bool trw_add_new_textures(trw_task *task, const trw_file *file, trw_edit *edit)
{
    const trw_model_edit *model = &edit->model;
    bool has_any = false; // they may have been left out with --ignore
    for (size_t i = 0; i < model->changes.count; i++)
        has_any |= model->changes.items[i].what == TRW_MATERIAL_CHANGE;
    for (size_t i = model->old.textures.count; has_any && i < model->fitted.textures.count; i++) {
        const trw_texture *texture = &model->fitted.textures.items[i];
        uint32_t id = trw_texture_id(texture);
        if (trw_find_texture(task, file->node, file->node, id)) // an earlier mod has added it
            continue;
        const trw_node *set = find_own_set(task, file->node, &model->old);
        trw_picture picture;
        if (!set || !trw_read_new_texture(task, texture, &picture) ||
            !trw_add_new_member(task, edit, set, trw_format_text(task, "%08" PRIx32 ".dds", id),
                                trw_make_dds(task, &picture)))
            return trw_prefix_failure(task, "the image \"%s\"", texture->name);
    }
    return trw_ok(task);
}
