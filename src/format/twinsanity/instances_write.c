#include "format/twinsanity/instances_write.h"

#include "fit/model/match_objects.h"
#include "fit/model/points.h"
#include "format/twinsanity/fields.h"
#include "format/twinsanity/sections_write.h"

enum { WORD = 4, FULL_TURN = 65536 };

// What the user left alone keeps its bytes.
static void patch_instance(trw_buffer *out, trw_transform old, const trw_matrix *world)
{
    trw_matrix was = trw_matrix_from(old);
    if (trw_gap(old.translation, trw_origin_of(world)) > 1e-6F * trw_largest_part(old.translation))
        trw_twin_patch_point(out, 0, trw_origin_of(world));
    if (trw_axes_gap(&was, world) < 2e-5F)
        return;
    trw_vec3 angles = trw_twin_angles_of(world);
    const double radians[] = {angles.x, angles.y, angles.z};
    for (size_t i = 0; i < TRW_COUNT(radians); i++)
        trw_patch_u32(out, TRW_TWIN_VECTOR_SIZE + i * WORD,
                      (uint32_t)(int32_t)round(radians[i] * FULL_TURN / (2 * TRW_PI)) % FULL_TURN);
}

static bool can_store(trw_task *task, const trw_model_edit *edit, const trw_model_change *change)
{
    if (change->edited_index == TRW_NONE)
        return trw_fail(
            task, TROWEL_REFUSED,
            "the object \"%s\" is deleted, but scripts know the objects by their order; "
            "move it out of the way, or leave out all moves with --ignore placements",
            trw_object_name(&edit->old, change->index));
    const trw_matrix *world = &change->placement->world;
    trw_transform parts;
    if (trw_matrix_split(world, &parts) && isfinite(trw_length(parts.translation)) &&
        trw_gap(parts.scale, TRW_NO_TRANSFORM.scale) < 5e-4F)
        return true;
    return trw_fail(
        task, TROWEL_REFUSED,
        "the object \"%s\" is scaled or mirrored, and the game can only move and turn it",
        trw_object_name(&edit->edited, change->edited_index));
}

static uint64_t first_free_id(const trw_twin_item *list)
{
    const trw_twin_chunk *chunk = list->chunk;
    size_t place = (size_t)(list - chunk->items.items);
    uint64_t id = 0;
    for (size_t i = place + 1; i < chunk->items.count && chunk->items.items[i].parent == place; i++)
        id = TRW_MAX(id, (uint64_t)chunk->items.items[i].id + 1);
    return id;
}

// New instances come last, so the old ones keep their numbers. `next_ids` is by the list.
static void add_copy(const trw_twin_draft *draft, const trw_twin_item *item, trw_transform old,
                     const trw_matrix *world, trw_map *next_ids)
{
    trw_task *task = draft->task;
    const trw_twin_item *list = &item->chunk->items.items[item->parent];
    size_t known = trw_map_get(next_ids, item->parent);
    uint64_t id = known == TRW_ABSENT ? first_free_id(list) : known;
    if (id >= UINT16_MAX)
        trw_set_failure(task, TROWEL_REFUSED, "%s has no number left for another object",
                        list->path);
    trw_reader source = trw_twin_load(task, item);
    trw_buffer bytes = {.task = task};
    trw_put(&bytes, source.data, source.size);
    patch_instance(&bytes, old, world);
    if (trw_map_set(task, next_ids, item->parent, (size_t)id + 1))
        trw_twin_add_item(task, draft->edit, list, (uint32_t)id, trw_buffer_bytes(&bytes));
}

bool trw_twin_write_instances(trw_twin_draft *draft)
{
    const trw_model_edit *model = &draft->edit->model;
    trw_map next_ids = {0};
    for (size_t i = 0; i < model->changes.count && trw_ok(draft->task); i++) {
        const trw_model_change *change = &model->changes.items[i];
        const trw_placement *placement = change->placement;
        if (!placement)
            continue;
        const trw_twin_item *item = trw_twin_place_of(&model->old, placement->source)->item;
        if (item->kind != TRW_TWIN_INSTANCE || !can_store(draft->task, model, change))
            continue;
        trw_transform old = model->old.objects.items[placement->source].transform;
        trw_buffer *bytes = change->index == TRW_NONE ? NULL : trw_twin_bytes_of(draft, item);
        if (bytes)
            patch_instance(bytes, old, &placement->world);
        else
            add_copy(draft, item, old, &placement->world, &next_ids);
    }
    return trw_ok(draft->task);
}
