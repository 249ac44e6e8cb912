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

typedef enum rig_change { BONE, NEW_KEYS, NEW_ANIMATION, RIG_CHANGES, OTHER } rig_change;

static rig_change kind_of(const trw_model_change *change)
{
    if (change->what == TRW_ANIMATION_CHANGE)
        return change->index == TRW_NONE ? NEW_ANIMATION : NEW_KEYS;
    return change->what == TRW_BONE_CHANGE ? BONE : OTHER;
}

static bool verify_kind(trw_task *task, const trw_edit *edit, const trw_model *stored,
                        rig_change kind, trw_change_lines *lines)
{
    static const char *const verbs[RIG_CHANGES] = {"moved or new", "new keys", "new"};
    const trw_model_edit *model = &edit->model;
    const char *first = NULL;
    trw_map seen = {0};
    const uint32_t *objects = trw_find_stored_objects(task, &model->fitted, stored);
    for (size_t i = 0; objects && i < model->changes.count; i++) {
        const trw_model_change *change = &model->changes.items[i];
        if (kind_of(change) != kind)
            continue;
        if (!change->details ||
            !(kind == BONE ? holds_bone(model, change, stored, objects)
                           : trw_holds_animation(task, model, change, stored, objects)))
            return trw_fail(task, TROWEL_REFUSED, "%s, and the result does not show that",
                            change->text);
        trw_map_set(task, &seen, kind == BONE ? change->index : i, i);
        if (!first)
            first = kind == BONE ? trw_object_name(&model->old, change->index)
                                 : change->animation->changed.name;
    }
    size_t count = seen.count;
    if (!first)
        return trw_ok(task);
    const char *more = count > 1 ? trw_format_text(task, " and %zu more", count - 1) : "";
    const char *text = trw_format_text(task, "%s \"%s\"%s, %s", kind == BONE ? "bone" : "animation",
                                       first, more, verbs[kind]);
    return trw_append(task, lines, (trowel_change){edit->origin, .text = text});
}

bool trw_verify_rig(trw_task *task, const trw_edit *edit, const trw_model *stored,
                    trw_change_lines *lines)
{
    for (rig_change kind = BONE; kind < RIG_CHANGES && trw_ok(task); kind++)
        verify_kind(task, edit, stored, kind, lines);
    return trw_ok(task);
}
