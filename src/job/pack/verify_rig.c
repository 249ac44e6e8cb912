#include "job/pack/verify_rig.h"

#include "fit/model/fit_animation.h"
#include "fit/model/match_objects.h"
#include "fit/model/points.h"
#include "fit/model/stored_objects.h"

static size_t count_joints(const trw_model *model)
{
    return model->skins.count ? model->skins.items->joint_count : 0;
}

static bool holds_bone(const trw_model_edit *edit, const trw_model_change *change,
                       const trw_model *stored, const uint32_t *objects)
{
    trw_vec3 wanted = edit->fitted.objects.items[change->index].transform.translation;
    uint32_t object = objects[change->index];
    return object != TRW_NONE && count_joints(stored) == count_joints(&edit->fitted) &&
           trw_gap(wanted, stored->objects.items[object].transform.translation) <=
               1e-4F * (1 + trw_largest_part(wanted));
}

static bool verify_kind(trw_task *task, const trw_edit *edit, const trw_model *stored,
                        trw_change_kind kind, trw_change_lines *lines)
{
    const trw_model_edit *model = &edit->model;
    bool is_bone = kind == TRW_BONE_CHANGE;
    const char *first = NULL;
    trw_map seen = {0};
    const uint32_t *objects = trw_find_stored_objects(task, &model->fitted, stored);
    for (size_t i = 0; objects && i < model->changes.count; i++) {
        const trw_model_change *change = &model->changes.items[i];
        if (change->what != kind)
            continue;
        if (!change->details ||
            !(is_bone ? holds_bone : trw_holds_animation)(model, change, stored, objects))
            return trw_fail(task, TROWEL_REFUSED, "%s, and the result does not show that",
                            change->text);
        trw_map_set(task, &seen, change->index, i);
        if (!first)
            first = is_bone ? trw_object_name(&model->old, change->index)
                            : model->old.animations.items[change->index].name;
    }
    size_t count = seen.count;
    if (!first)
        return trw_ok(task);
    const char *more = count > 1 ? trw_format_text(task, " and %zu more", count - 1) : "";
    const char *text = trw_format_text(task, "%s \"%s\"%s, %s", is_bone ? "bone" : "animation",
                                       first, more, is_bone ? "moved or new" : "new keys");
    return trw_append(task, lines, (trowel_change){edit->origin, .text = text});
}

bool trw_verify_rig(trw_task *task, const trw_edit *edit, const trw_model *stored,
                    trw_change_lines *lines)
{
    return verify_kind(task, edit, stored, TRW_BONE_CHANGE, lines) &&
           verify_kind(task, edit, stored, TRW_ANIMATION_CHANGE, lines);
}
