#include "format/twinsanity/instances_write.h"

#include "fit/model/match_objects.h"
#include "fit/model/points.h"
#include "format/twinsanity/build.h"
#include "format/twinsanity/fields.h"

enum { COUNT_AT = 4, SUM_AT = 8, WORD = 4, FULL_TURN = 65536 };

// A section of instances, on its way to its new bytes.
typedef struct list {
    const trw_twin_item *section;
    trw_buffer old;     // with the moves
    trw_buffer added;   // instances
    trw_buffer records; // theirs, with offsets that count in `added`
    uint64_t end;       // of the last old instance, in the section
    uint64_t next_id;
} list;

static list open_list(trw_task *task, const trw_twin_chunk *chunk, size_t section)
{
    const trw_twin_item *items = chunk->items.items;
    list out = {&items[section], {.task = task}, {.task = task}, {.task = task}, 0, 0};
    trw_reader bytes = trw_twin_load(task, out.section);
    trw_put(&out.old, bytes.data, bytes.size);
    for (size_t i = section + 1; i < chunk->items.count && items[i].parent == section; i++) {
        if (items[i].kind != TRW_TWIN_INSTANCE)
            continue;
        out.end = TRW_MAX(out.end, items[i].offset + items[i].size - out.section->offset);
        out.next_id = TRW_MAX(out.next_id, (uint64_t)items[i].id + 1);
    }
    return out;
}

// New instances come last, so the old ones keep their numbers.
static trw_bytes close_list(trw_task *task, list *done)
{
    trw_buffer out = {.task = task};
    const uint8_t *old = done->old.data;
    uint32_t count = trw_le32(old + COUNT_AT);
    size_t table_end = TRW_TWIN_SECTION_HEADER_SIZE + (size_t)count * TRW_TWIN_RECORD_SIZE;
    size_t end = (size_t)done->end;
    size_t growth = done->records.size;
    trw_put(&out, old, table_end);
    trw_put(&out, done->records.data, growth);
    for (size_t at = TRW_TWIN_SECTION_HEADER_SIZE; at < out.size; at += TRW_TWIN_RECORD_SIZE)
        trw_patch_u32(&out, at,
                      (uint32_t)(trw_le32(out.data + at) + growth + (at < table_end ? 0 : end)));
    trw_patch_u32(&out, COUNT_AT, (uint32_t)(count + growth / TRW_TWIN_RECORD_SIZE));
    trw_patch_u32(&out, SUM_AT, (uint32_t)(trw_le32(old + SUM_AT) + done->added.size));
    trw_put(&out, old + table_end, end - table_end);
    trw_put(&out, done->added.data, done->added.size);
    trw_put(&out, old + end, done->old.size - end);
    return trw_buffer_bytes(&out);
}

// What the user left alone keeps its bytes.
static void patch_instance(trw_buffer *out, size_t at, trw_transform old, const trw_matrix *world)
{
    trw_matrix was = trw_matrix_from(old);
    if (trw_gap(old.translation, trw_origin_of(world)) > 1e-6F * trw_largest_part(old.translation))
        trw_twin_patch_point(out, at, trw_origin_of(world));
    if (trw_axes_gap(&was, world) < 2e-5F)
        return;
    trw_vec3 angles = trw_twin_angles_of(world);
    const double radians[] = {angles.x, angles.y, angles.z};
    for (size_t i = 0; i < TRW_COUNT(radians); i++)
        trw_patch_u32(out, at + TRW_TWIN_VECTOR_SIZE + i * WORD,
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

static void store(trw_task *task, list *into, const trw_twin_item *item, const trw_model_edit *edit,
                  const trw_model_change *change)
{
    const trw_placement *placement = change->placement;
    trw_transform old = edit->old.objects.items[placement->source].transform;
    if (change->index != TRW_NONE) {
        patch_instance(&into->old, (size_t)(item->offset - into->section->offset), old,
                       &placement->world);
        return;
    }
    if (into->next_id >= UINT16_MAX)
        trw_set_failure(task, TROWEL_REFUSED, "%s has no number left for another object",
                        into->section->path);
    size_t at = into->added.size;
    trw_reader bytes = trw_twin_load(task, item);
    trw_put(&into->added, bytes.data, bytes.size);
    patch_instance(&into->added, at, old, &placement->world);
    trw_put_u32(&into->records, (uint32_t)at);
    trw_put_u32(&into->records, (uint32_t)bytes.size);
    trw_put_u32(&into->records, (uint32_t)into->next_id++);
}

bool trw_twin_write_instances(trw_task *task, const trw_edit *edit, trw_twin_replacements *replaced)
{
    const trw_model_edit *model = &edit->model;
    TRW_LIST(list) lists = {0};
    trw_map by_section = {0};
    for (size_t i = 0; i < model->changes.count && trw_ok(task); i++) {
        const trw_model_change *change = &model->changes.items[i];
        if (!change->placement)
            continue;
        const trw_twin_item *item = trw_twin_place_of(&model->old, change->placement->source)->item;
        if (item->kind != TRW_TWIN_INSTANCE || !can_store(task, model, change))
            continue;
        size_t at = trw_map_add(task, &by_section, item->parent, lists.count);
        if (at == lists.count)
            trw_append(task, &lists, open_list(task, item->chunk, item->parent));
        if (at < lists.count)
            store(task, &lists.items[at], item, model, change);
    }
    for (size_t i = 0; i < lists.count && trw_ok(task); i++) {
        list *each = &lists.items[i];
        trw_append(task, replaced, (trw_twin_replacement){each->section, close_list(task, each)});
    }
    return trw_ok(task);
}
