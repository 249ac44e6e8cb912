#include "fit/model/new_bones.h"

#include "fit/model/names.h"
#include "fit/model/refusal.h"

void trw_add_new_bones(trw_task *task, trw_model_edit *edit)
{
    const trw_model *edited = &edit->edited;
    if (edit->old.skins.count != 1 || edited->skins.count == 0)
        return;
    const trw_skin *skin = edit->old.skins.items;
    bool *is_joint = trw_new(task, bool, edited->objects.count);
    bool *is_kept = trw_new(task, bool, skin->joint_count);
    uint32_t *joint_of = trw_new(task, uint32_t, edited->objects.count);
    trw_model grown = {0};
    TRW_LIST(uint32_t) joints = {0};
    TRW_LIST(trw_matrix) binds = {0};
    trw_name_index names = {0};
    for (size_t i = 0; i < edit->old.objects.count; i++)
        trw_append(task, &grown.objects, edit->old.objects.items[i]);
    for (uint32_t j = 0; j < skin->joint_count; j++) {
        trw_append(task, &joints, skin->joints[j]);
        trw_append(task, &binds, skin->inverse_binds[j]);
        trw_index_name(task, &names, edit->old.objects.items[skin->joints[j]].name, j);
    }
    if (!is_joint || !is_kept || !joint_of || !joints.items || !binds.items || !trw_ok(task))
        return;
    for (size_t s = 0; s < edited->skins.count; s++) {
        for (size_t j = 0; j < edited->skins.items[s].joint_count; j++)
            is_joint[edited->skins.items[s].joints[j]] = true;
    }
    size_t change_count = edit->changes.count;
    size_t kept_count = 0;
    for (uint32_t i = 0; i < edited->objects.count && trw_ok(task); i++) {
        const trw_object *object = &edited->objects.items[i];
        uint32_t known = is_joint[i] ? trw_look_up_name(&names, object->name) : TRW_NONE;
        joint_of[i] = known;
        if (known != TRW_NONE) {
            kept_count += !is_kept[known];
            is_kept[known] = true;
        }
        uint32_t parent = object->parent == TRW_NONE ? TRW_NONE : joint_of[object->parent];
        if (!is_joint[i] || known != TRW_NONE || parent == TRW_NONE)
            continue;
        trw_matrix bind = binds.items[parent];
        trw_object *bone = trw_model_add_object(task, &grown, object->name, joints.items[parent]);
        if (!bone)
            return;
        bone->is_bone = true;
        joint_of[i] = (uint32_t)joints.count;
        trw_append(task, &joints, trw_last(grown.objects));
        trw_append(task, &binds, bind);
        trw_add_change(task, edit, TRW_BONE_CHANGE, trw_last(grown.objects), i,
                       "the bone \"%s\" is new", object->name);
        trw_mark_fitted(task, edit);
    }
    if (kept_count < skin->joint_count ||
        !trw_append(task, &grown.skins, (trw_skin){joints.count, joints.items, binds.items})) {
        edit->changes.count = change_count;
        return;
    }
    edit->old.objects = grown.objects;
    edit->old.skins = grown.skins;
}
