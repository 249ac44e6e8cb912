#include "asset/model.h"

trw_object *trw_model_add_object(trw_task *task, trw_model *model, const char *name,
                                 uint32_t parent)
{
    trw_object *object = trw_push(task, &model->objects);
    if (object) {
        *object = (trw_object){
            .name = name,
            .parent = parent,
            .mesh = TRW_NONE,
            .skin = TRW_NONE,
            .transform = TRW_NO_TRANSFORM,
        };
    }
    return object;
}

trw_material *trw_model_add_material(trw_task *task, trw_model *model, const char *name)
{
    trw_material *material = trw_push(task, &model->materials);
    if (material) {
        *material = (trw_material){
            .name = name,
            .color = {1, 1, 1, 1},
            .color_texture = TRW_NONE,
            .normal_texture = TRW_NONE,
            .occlusion_texture = TRW_NONE,
            .alpha_cutoff = 0.5F,
        };
    }
    return material;
}

trw_animation trw_load_animation(trw_task *task, const trw_animation *animation)
{
    trw_animation loaded = *animation;
    loaded.load = NULL;
    if (animation->load && trw_ok(task))
        animation->load(task, &loaded);
    if (!trw_ok(task))
        loaded.channels.count = 0;
    return loaded;
}

size_t trw_channel_width(const trw_model *model, const trw_channel *channel)
{
    if (channel->property != TRW_MORPH_WEIGHTS)
        return channel->property == TRW_ROTATION ? 4 : 3;
    uint32_t mesh = model->objects.items[channel->object].mesh;
    return mesh == TRW_NONE ? 0 : model->meshes.items[mesh].morph_count;
}

bool trw_primitive_is_empty(const trw_primitive *primitive)
{
    return primitive->vertex_count == 0 || (!primitive->is_points && primitive->index_count == 0);
}

size_t trw_triangle_count(const trw_mesh *mesh)
{
    size_t count = 0;
    for (size_t i = 0; i < mesh->primitives.count; i++)
        count += mesh->primitives.items[i].index_count / 3;
    return count;
}
