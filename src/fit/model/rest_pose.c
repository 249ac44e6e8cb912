#include "fit/model/rest_pose.h"

#include "fit/model/points.h"

#define TOLERANCE 1e-4F

float trw_axes_gap(const trw_matrix *a, const trw_matrix *b)
{
    float gap = 0;
    float longest = 1e-20F;
    for (size_t i = 0; i < 12; i++) {
        gap = fmaxf(gap, fabsf(a->m[i] - b->m[i]));
        longest = fmaxf(longest, fabsf(a->m[i]));
    }
    return gap / longest;
}

static const trw_matrix **list_inverse_binds(trw_task *task, const trw_model *model)
{
    const trw_matrix **inverse_binds = trw_new(task, const trw_matrix *, model->objects.count);
    for (size_t s = 0; inverse_binds && s < model->skins.count; s++) {
        const trw_skin *skin = &model->skins.items[s];
        for (size_t j = 0; j < skin->joint_count; j++)
            inverse_binds[skin->joints[j]] = &skin->inverse_binds[j];
    }
    return inverse_binds;
}

// Joints stand as they were bound. Blender imports them in that way.
static trw_rest_pose find_pose(trw_task *task, const trw_model *model, bool is_bound_in_world)
{
    size_t count = model->objects.count;
    trw_rest_pose rest = {trw_new(task, trw_matrix, count), trw_new(task, trw_matrix, count),
                          list_inverse_binds(task, model)};
    if (!rest.worlds || !rest.placements || !rest.inverse_binds)
        return rest;
    for (size_t i = 0; i < count; i++) {
        uint32_t parent = model->objects.items[i].parent;
        trw_matrix local = trw_matrix_from(model->objects.items[i].transform);
        trw_matrix bind;
        bool is_joint = rest.inverse_binds[i] && trw_matrix_invert(rest.inverse_binds[i], &bind);
        if (is_joint && parent != TRW_NONE && rest.inverse_binds[parent])
            local = trw_matrix_multiply(rest.inverse_binds[parent], &bind);
        if (is_joint && is_bound_in_world)
            rest.worlds[i] = bind;
        else
            rest.worlds[i] =
                parent == TRW_NONE ? local : trw_matrix_multiply(&rest.worlds[parent], &local);
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t index = model->objects.items[i].skin;
        const trw_skin *skin = index == TRW_NONE ? NULL : &model->skins.items[index];
        rest.placements[i] =
            skin && skin->joint_count
                ? trw_matrix_multiply(&rest.worlds[skin->joints[0]], skin->inverse_binds)
                : rest.worlds[i];
    }
    return rest;
}

trw_rest_pose trw_find_rest_pose(trw_task *task, const trw_model *model)
{
    return find_pose(task, model, false);
}

// ---- Telling a pose from an edit ----

// What the animations do to an object.
typedef struct motion {
    trw_box translations, scales;
    bool turns;
} motion;

static bool holds(trw_box box, trw_vec3 point)
{
    return box.low.x <= box.high.x &&
           trw_box_gap(box, point) <= TOLERANCE * trw_gap(box.low, box.high);
}

static motion *find_motions(trw_task *task, const trw_model *model, bool with_rest)
{
    motion *motions = trw_new(task, motion, model->objects.count);
    for (size_t i = 0; motions && i < model->objects.count; i++) {
        trw_transform rest = model->objects.items[i].transform;
        motions[i] = with_rest ? (motion){{rest.translation, rest.translation},
                                          .scales = {rest.scale, rest.scale}}
                               : (motion){TRW_EMPTY_BOX, .scales = TRW_EMPTY_BOX};
    }
    for (size_t a = 0; motions && a < model->animations.count; a++) {
        trw_task scratch = trw_task_begin(task);
        trw_animation animation = trw_load_animation(&scratch, &model->animations.items[a]);
        for (size_t c = 0; c < animation.channels.count; c++) {
            const trw_channel *channel = &animation.channels.items[c];
            motion *own = &motions[channel->object];
            own->turns |= channel->property == TRW_ROTATION;
            if (channel->property != TRW_TRANSLATION && channel->property != TRW_SCALE)
                continue;
            for (const float *v = channel->values; v < channel->values + 3 * channel->key_count;
                 v += 3)
                trw_extend_box(channel->property == TRW_SCALE ? &own->scales : &own->translations,
                               (trw_vec3){v[0], v[1], v[2]});
        }
        trw_task_join(task, &scratch);
    }
    return motions;
}

static bool is_same_matrix(const trw_matrix *a, const trw_matrix *b)
{
    for (size_t i = 0; i < TRW_COUNT(a->m); i++) {
        if (fabsf(a->m[i] - b->m[i]) > TOLERANCE * (1 + fabsf(a->m[i])))
            return false;
    }
    return true;
}

// An editor exports an animated object where the current frame has it. And a root joint that is
// bound as it was has only been posed.
trw_rest_pose trw_find_edited_rest_pose(trw_task *task, const trw_model *old,
                                        const trw_model *edited, const uint32_t *counterparts,
                                        bool is_bound_in_world)
{
    trw_model unposed = *edited;
    unposed.objects.items =
        trw_copy(task, edited->objects.items, edited->objects.count * sizeof(trw_object));
    const motion *motions = find_motions(task, old, true);
    const motion *new_motions = NULL; // seldom needed
    const trw_matrix **old_binds = list_inverse_binds(task, old);
    const trw_matrix **new_binds = list_inverse_binds(task, edited);
    if (!unposed.objects.items || !motions || !old_binds || !new_binds)
        return (trw_rest_pose){0};
    for (size_t i = 0; i < edited->objects.count; i++) {
        uint32_t was = counterparts[i];
        if (was == TRW_NONE)
            continue;
        trw_transform *now = &unposed.objects.items[i].transform;
        trw_transform rest = old->objects.items[was].transform;
        bool is_posed =
            new_binds[i] && old_binds[was] && is_same_matrix(old_binds[was], new_binds[i]);
        if (new_binds[i] && !is_posed)
            continue;
        bool is_on_path = is_posed || holds(motions[was].translations, now->translation);
        trw_box path = motions[was].translations;
        if (!is_on_path && !trw_same_point(path.low, path.high)) { // it may have new keys
            new_motions = new_motions ? new_motions : find_motions(task, edited, false);
            is_on_path = new_motions && holds(new_motions[i].translations, now->translation);
        }
        if (is_on_path)
            now->translation = rest.translation;
        if (is_posed || motions[was].turns)
            now->rotation = rest.rotation;
        if (holds(motions[was].scales, now->scale))
            now->scale = rest.scale;
    }
    return find_pose(task, &unposed, is_bound_in_world);
}
