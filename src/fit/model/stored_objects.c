#include "fit/model/stored_objects.h"

#include <string.h>

#include "fit/model/match_objects.h"
#include "fit/model/names.h"

static bool have_same_name(const trw_model *a, size_t in_a, const trw_model *b, size_t in_b)
{
    return in_b < b->objects.count &&
           strcmp(trw_object_name(a, in_a), trw_object_name(b, in_b)) == 0;
}

static bool is_renumbered(const trw_model *fitted, const trw_model *stored)
{
    const trw_skin *was = fitted->skins.count == 1 ? fitted->skins.items : NULL;
    const trw_skin *now = stored->skins.count == 1 ? stored->skins.items : NULL;
    for (size_t j = 0; was && now && j < TRW_MIN(was->joint_count, now->joint_count); j++) {
        if (!have_same_name(fitted, was->joints[j], stored, now->joints[j]))
            return true;
    }
    return false;
}

// Each joint takes the first child of its parent's counterpart that is still free.
static void match_joints(trw_task *task, const trw_model *fitted, const trw_model *stored,
                         uint32_t *found)
{
    const trw_skin *was = fitted->skins.items;
    const trw_skin *now = stored->skins.items;
    bool *is_taken = trw_new(task, bool, now->joint_count);
    for (size_t j = 0; is_taken && j < was->joint_count; j++) {
        uint32_t parent = fitted->objects.items[was->joints[j]].parent;
        parent = parent == TRW_NONE ? TRW_NONE : found[parent];
        size_t k = 0;
        while (k < now->joint_count &&
               (is_taken[k] || stored->objects.items[now->joints[k]].parent != parent))
            k++;
        found[was->joints[j]] = k < now->joint_count ? now->joints[k] : TRW_NONE;
        if (k < now->joint_count)
            is_taken[k] = true;
    }
}

uint32_t *trw_find_stored_objects(trw_task *task, const trw_model *fitted, const trw_model *stored)
{
    uint32_t *found = trw_new(task, uint32_t, fitted->objects.count);
    trw_name_index names = {0};
    for (uint32_t i = 0; i < stored->objects.count; i++)
        trw_index_name(task, &names, stored->objects.items[i].name, i);
    for (uint32_t i = 0; found && i < fitted->objects.count; i++)
        found[i] = have_same_name(fitted, i, stored, i)
                       ? i
                       : trw_look_up_name(&names, fitted->objects.items[i].name);
    if (found && is_renumbered(fitted, stored))
        match_joints(task, fitted, stored, found);
    return trw_ok(task) ? found : NULL;
}
