#include "scan/up_axis.h"

#include "scan/mesh/reading/recipe_in.h"
#include "scan/shape/arrange.h"

// One that only names a group of meshes.
static bool is_bare_group(const trw_object *object)
{
    return object->parent == TRW_NONE && object->mesh == TRW_NONE && !object->is_bone &&
           object->transform.rotation.w == 1;
}

static void set_up_axis(trw_transform *transform, bool is_z_up)
{
    trw_vec4 turn = TRW_Z_UP;
    if (is_z_up == (fabsf(transform->rotation.x - turn.x) < 1e-3F))
        return;
    float way = is_z_up ? 1 : -1;
    trw_vec3 place = transform->translation;
    turn.x *= way;
    transform->rotation =
        trw_quaternion_normalize(trw_quaternion_multiply(turn, transform->rotation));
    transform->translation = (trw_vec3){place.x, way * place.z + 0.0F, -way * place.y + 0.0F};
}

bool trw_turn_by_recipe(trw_task *task, const trw_file *file, const trw_entry *entry,
                        trw_model *model)
{
    const trw_recipe *recipe = trw_session_recipe(task, file->node);
    const trw_recipe_model *given =
        recipe
            ? trw_find_recipe_model(task, &recipe->models, file->node, trw_node_name(entry->node))
            : NULL;
    bool has_skeleton = model->objects.count > 1 && model->objects.items[1].is_bone;
    if (given && has_skeleton)
        set_up_axis(&model->objects.items->transform, given->is_z_up);
    for (size_t i = 0; given && !has_skeleton && i < model->objects.count; i++) {
        trw_object *object = &model->objects.items[i];
        bool is_top =
            object->parent == TRW_NONE || is_bare_group(&model->objects.items[object->parent]);
        if (is_top && !is_bare_group(object))
            set_up_axis(&object->transform, given->is_z_up);
    }
    return trw_ok(task);
}
