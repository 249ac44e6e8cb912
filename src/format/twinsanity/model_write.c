// The steps that put a model back. Those that only overwrite an item come before those that move
// what is in it.

#include "fit/model/refusal.h"
#include "format/twinsanity/animation_write.h"
#include "format/twinsanity/collision.h"
#include "format/twinsanity/collision_follow.h"
#include "format/twinsanity/instances_write.h"
#include "format/twinsanity/mesh_write.h"
#include "format/twinsanity/pieces_write.h"
#include "format/twinsanity/scenery_write.h"
#include "format/twinsanity/sections_write.h"
#include "format/twinsanity/write.h"

static bool are_same_faces(const trw_twin_faces *a, const trw_twin_faces *b)
{
    bool are_same = a->count == b->count;
    for (size_t i = 0; are_same && i < 3 * a->count; i++)
        are_same = a->items[i / 3].surface == b->items[i / 3].surface &&
                   trw_same_point(a->items[i / 3].corners[i % 3], b->items[i / 3].corners[i % 3]);
    return are_same;
}

// Its materials are only types of surface.
static bool write_collision(const trw_twin_draft *draft)
{
    trw_task *task = draft->task;
    trw_edit *edit = draft->edit;
    const trw_model_change *change = trw_twin_first_change(draft, TRW_MATERIAL_CHANGE, TRW_NONE);
    if (change)
        return trw_refuse_change(task, change);
    trw_twin_faces old = trw_twin_collision_faces(task, &edit->model.old);
    trw_twin_faces new = trw_twin_collision_faces(task, &edit->model.fitted);
    const trw_twin_item *item = edit->entry->data;
    return are_same_faces(&old, &new)
               ? trw_ok(task)
               : trw_twin_replace_item(task, edit, item,
                                       trw_twin_encode_collision(task, item, &new));
}

static bool write_character(trw_twin_draft *draft, const trw_twin_materials *materials)
{
    trw_twin_skeleton skeleton;
    trw_twin_own_meshes own = {0};
    return trw_twin_plan_skeleton(draft, &skeleton) &&
           trw_twin_write_meshes(draft, materials, skeleton.is_renumbered ? skeleton.numbers : NULL,
                                 &own) &&
           trw_twin_write_skeleton(draft, &skeleton, &own) &&
           trw_twin_write_animations(draft, &skeleton);
}

// The scenery is in the SM2, and the objects and the collision are in the RM2.
static bool write_level(trw_twin_draft *draft, const trw_twin_materials *materials)
{
    trw_twin_own_meshes own = {0};
    return trw_twin_write_meshes(draft, materials, NULL, &own) && trw_twin_write_instances(draft) &&
           trw_twin_write_scenery(draft, &own) && trw_twin_write_pieces(draft) &&
           trw_twin_follow_scenery(draft);
}

bool trw_twin_write_model(trw_task *task, const trw_file *file, trw_edit *edit)
{
    (void)file;
    trw_twin_draft draft = trw_twin_start_draft(task, edit);
    if (!trw_require_fitted(task, &edit->model))
        return false;
    if (edit->entry->id == TRW_TWIN_AS_COLLISION)
        return write_collision(&draft);
    trw_twin_materials materials;
    if (!trw_twin_write_materials(&draft, &materials))
        return false;
    if (edit->entry->id == TRW_TWIN_AS_CHARACTER)
        return write_character(&draft, &materials) && trw_twin_store_draft(&draft);
    if (edit->entry->id == TRW_TWIN_AS_LEVEL)
        return write_level(&draft, &materials) && trw_twin_store_draft(&draft);
    return trw_twin_write_meshes(&draft, &materials, NULL, &(trw_twin_own_meshes){0}) &&
           trw_twin_store_draft(&draft);
}
