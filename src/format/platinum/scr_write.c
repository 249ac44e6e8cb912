#include "format/platinum/scr_write.h"

#include "base/buffer.h"
#include "base/text.h"
#include "fit/model/placements.h"
#include "fit/model/refusal.h"
#include "fit/model/rest_pose.h"
#include "format/platinum/angles.h"
#include "format/platinum/placed_models.h"
#include "format/platinum/scr_layout.h"
#include "format/platinum/texture_set_add.h"
#include "format/platinum/wmb_write.h"
#include "tree/fill.h"
#include "tree/slots.h"

enum { MIN_ALIGNMENT = 16, ENTRY_ALIGNMENT = 0x20, MODEL_ALIGNMENT = 0x80 };
enum { COUNT_FIELD = 6, NAME_FIELD = 4, PLACE_FIELD = NAME_FIELD + TRW_SCR_NAME_SIZE };

// An entry of the new file.
typedef struct new_entry {
    size_t source; // the old model that it is, or is a copy of
    bool is_copy;
    trw_buffer bytes;
} new_entry;

// What an edit of the scene leaves for the rebuilding.
typedef struct scene_edit {
    const trw_source **contents; // for each old model, its new bytes or NULL
    TRW_LIST(new_entry) entries; // if there are any placements
    bool has_other_entries;
} scene_edit;

// ---- Placements ----

static void patch_vector(trw_buffer *entry, size_t number, trw_vec3 vector)
{
    const float parts[] = {vector.x, vector.y, vector.z};
    for (size_t k = 0; k < TRW_COUNT(parts); k++)
        trw_patch_u32(entry, PLACE_FIELD + sizeof parts * number + 4 * k, trw_float_bits(parts[k]));
}

// The old scale may mirror along any axis, and does so still.
static void put_place(trw_buffer *entry, const trw_scr_model *old, const trw_model_change *change)
{
    trw_vec3 scale = old->transform.scale;
    trw_vec3 signs = {copysignf(1, scale.x), copysignf(1, scale.y), copysignf(1, scale.z)};
    trw_matrix mirror = trw_matrix_from((trw_transform){.rotation.w = 1, .scale = signs});
    trw_matrix world = trw_matrix_multiply(&change->placement->world, &mirror);
    trw_transform now;
    if (!trw_matrix_split(&world, &now)) {
        trw_set_failure(entry->task, TROWEL_REFUSED,
                        "%s, and is sheared or flat; scale it only along its own axes",
                        change->text);
        return;
    }
    trw_matrix was = trw_matrix_from(old->transform);
    patch_vector(entry, 0, trw_unrounded(old->transform.translation, now.translation));
    if (trw_axes_gap(&was, &change->placement->world) < 1e-5F)
        return;
    patch_vector(entry, 1, trw_unrounded(old->angles, trw_angles_near(now.rotation, old->angles)));
    patch_vector(entry, 2,
                 trw_unrounded(scale, (trw_vec3){now.scale.x * signs.x, now.scale.y * signs.y,
                                                 now.scale.z * signs.z}));
}

static void put_new_name(trw_buffer *entry, trw_map *taken)
{
    enum { SUFFIX_ROOM = 8 };
    trw_task *task = entry->task;
    char *field = (char *)entry->data + NAME_FIELD;
    const char *name;
    size_t count = taken->count;
    for (size_t number = 2; trw_ok(task); number++) {
        name = trw_format_text(task, "%.*s_%zu", TRW_SCR_NAME_SIZE - SUFFIX_ROOM, field, number);
        if (trw_map_add(task, taken, trw_hash_ignoring_case(name), count) == count) {
            memset(field, 0, TRW_SCR_NAME_SIZE);
            memcpy(field, name, strlen(name) + 1);
            return;
        }
    }
}

static void add_entry(trw_task *task, const trw_file *file, scene_edit *out, new_entry entry,
                      const trw_model_change *change)
{
    const trw_scr *scr = file->state;
    const trw_scr_model *old = &scr->models.items[entry.source];
    entry.bytes = (trw_buffer){task, .big_endian = scr->big_endian};
    uint8_t *space = trw_put_space(&entry.bytes, TRW_SCR_ENTRY_SIZE);
    if (!space || !trw_source_read(task, file->source, old->entry_at, space, TRW_SCR_ENTRY_SIZE))
        return;
    if (change)
        put_place(&entry.bytes, old, change);
    trw_append(task, &out->entries, entry);
}

// Copies come last, and take their unknown bytes from their source.
static void list_entries(trw_task *task, const trw_file *file, const trw_model_edit *edit,
                         scene_edit *out)
{
    const trw_scr *scr = file->state;
    trw_placed_models placed = trw_list_placed_models(task, edit);
    trw_map names = {0};
    for (size_t i = 0; i < placed.count && trw_ok(task); i++) {
        trw_map_set(task, &names, trw_hash_ignoring_case(scr->models.items[i].name), SIZE_MAX - 1);
        out->has_other_entries |= trw_is_deleted(&placed.items[i]) || placed.items[i].copies.count;
        if (!trw_is_deleted(&placed.items[i]))
            add_entry(task, file, out, (new_entry){.source = i}, placed.items[i].change);
    }
    for (size_t i = 0; i < placed.count; i++) {
        for (size_t k = 0; k < placed.items[i].copies.count && trw_ok(task); k++) {
            add_entry(task, file, out, (new_entry){i, .is_copy = true},
                      placed.items[i].copies.items[k]);
            if (out->entries.items && trw_ok(task))
                put_new_name(&out->entries.items[out->entries.count - 1].bytes, &names);
        }
    }
    if (out->entries.count > UINT16_MAX)
        trw_set_failure(task, TROWEL_REFUSED, "an SCR holds at most %d models", UINT16_MAX);
}

static bool write(trw_task *task, const trw_file *file, trw_edit *edit)
{
    const trw_scr *scr = file->state;
    scene_edit out = {.contents = trw_new(task, const trw_source *, scr->models.count)};
    size_t next_mesh = 0;
    if (!trw_require_fitted(task, &edit->model) || !trw_add_new_textures(task, file, edit))
        return false;
    for (size_t i = 0; out.contents && i < scr->models.count && trw_ok(task); i++) {
        const trw_scr_model *model = &scr->models.items[i];
        const trw_source *old =
            model->first == i ? trw_slice(task, file->source, model->offset, model->size) : NULL;
        const trw_source *bytes = old ? trw_wmb_rewrite(task, edit, old, &next_mesh) : NULL;
        out.contents[i] = bytes == old ? NULL : bytes;
        trw_prefix_failure(task, "%s", model->name);
    }
    bool has_new_shape = trw_has_new_placements(&edit->model);
    if (has_new_shape)
        list_entries(task, file, &edit->model, &out);
    for (size_t i = 0; i < edit->model.old.meshes.count; i++)
        has_new_shape |= trw_has_new_shape(&edit->model, i);
    if (has_new_shape)
        edit->note = "the room's collision, which Trowel cannot read, keeps its old shape";
    edit->data = trw_copy(task, &out, sizeof out);
    return trw_ok(task);
}

// ---- The file ----

static void offer(trw_task *task, trw_slot *slot, trw_edit *edit, const trw_source *content,
                  const char *name)
{
    if (content && slot->content)
        trw_refuse_conflict(task, slot->edit->origin, edit->origin, name);
    if (content) {
        slot->content = content;
        slot->edit = edit;
    }
}

// An edit to the scene holds for every instance of a model.
static size_t slot_of(const trw_scr *scr, const trw_slot *slots, size_t model)
{
    size_t first = scr->models.items[model].first;
    bool is_own =
        slots[model].edit || (slots[first].edit && slots[first].edit->kind == TRW_EDIT_MEMBER);
    return is_own ? model : first;
}

typedef struct file_parts {
    trw_task *task;
    TRW_LIST(trw_range) ranges;
    uint64_t size;
} file_parts;

static uint64_t add_part(file_parts *out, uint64_t alignment, trw_range part)
{
    uint64_t padding = trw_align_up(out->size, alignment) - out->size;
    trw_append(out->task, &out->ranges,
               (trw_range){trw_filled_source(out->task, 0, padding), 0, padding});
    trw_append(out->task, &out->ranges, part);
    out->size += padding + part.size;
    return out->size - part.size;
}

// The buffer may still be patched, but not grow.
static trw_range range_of(const trw_buffer *buffer)
{
    return (trw_range){trw_memory_source(buffer->task, trw_buffer_bytes(buffer)), 0, buffer->size};
}

// Tools take a model to end at the next entry, so with other entries the file is laid out anew. A
// copy gets bytes of its own, since the game may write into a model as it loads it.
static bool lay_out_anew(trw_task *task, const trw_file *file, const trw_slots *slots,
                         const scene_edit *scene)
{
    const trw_scr *scr = file->state;
    trw_buffer head = {task, .big_endian = scr->big_endian};
    uint64_t *offsets = trw_new(task, uint64_t, scr->models.count); // by slot, once it is there
    uint8_t *space = trw_put_space(&head, TRW_MAX(scr->table_at, TRW_SCR_HEADER_SIZE));
    if (!offsets || !space || !trw_source_read(task, file->source, 0, space, head.size))
        return false;
    trw_patch_u16(&head, COUNT_FIELD, (uint16_t)scene->entries.count);
    trw_put_fill(&head, 0, 4 * scene->entries.count);
    file_parts out = {.task = task};
    add_part(&out, 1, range_of(&head));
    for (size_t i = 0; i < scene->entries.count && trw_ok(task); i++) {
        new_entry *entry = &scene->entries.items[i];
        entry->bytes.task = task; // the hook's has moved
        uint64_t entry_at =
            add_part(&out, i ? ENTRY_ALIGNMENT : MIN_ALIGNMENT, range_of(&entry->bytes));
        size_t number = slot_of(scr, slots->items, entry->source);
        const trw_slot *slot = &slots->items[number];
        if (entry->is_copy || !offsets[number])
            offsets[number] =
                add_part(&out, MODEL_ALIGNMENT,
                         slot->content ? (trw_range){slot->content, 0, slot->content->size}
                                       : (trw_range){file->source, slot->offset, slot->size});
        trw_patch_u32(&head, scr->table_at + 4 * i, (uint32_t)entry_at);
        trw_patch_u32(&entry->bytes, 0, (uint32_t)offsets[number]);
    }
    if (out.size > UINT32_MAX)
        return trw_fail(task, TROWEL_REFUSED, "the scenery outgrows 4 GiB");
    return trw_ok(task) && trw_splice(task, slots->edit, file->node, 0, file->source->size,
                                      trw_join(task, out.ranges.items, out.ranges.count));
}

static bool rebuild(trw_task *task, const trw_file *file, const trw_edits *edits)
{
    const trw_scr *scr = file->state;
    const trw_scr_model *models = scr->models.items;
    size_t count = scr->models.count;
    trw_slots slots = {file->node, edits->items[0], MIN_ALIGNMENT,
                       trw_new(task, trw_slot, 2 * count), 2 * count};
    if (!slots.items)
        return false;
    trw_slot *entries = slots.items + count;
    for (size_t i = 0; i < count; i++) {
        slots.items[i] = (trw_slot){models[i].offset, models[i].size, .alignment = MODEL_ALIGNMENT};
        entries[i] =
            (trw_slot){models[i].entry_at, TRW_SCR_ENTRY_SIZE, .alignment = ENTRY_ALIGNMENT};
    }
    const scene_edit *scene = &(scene_edit){0};
    for (size_t e = 0; e < edits->count; e++) {
        trw_edit *edit = edits->items[e];
        size_t member = (size_t)(edit->entry - file->entries.items);
        if (edit->kind == TRW_EDIT_MEMBER)
            offer(task, &slots.items[member], edit, edit->member.bytes, models[member].name);
        scene = edit->data ? edit->data : scene;
        for (size_t i = 0; edit->data && i < count; i++)
            offer(task, &slots.items[i], edit, scene->contents[i], models[i].name);
    }
    if (scene->has_other_entries)
        return lay_out_anew(task, file, &slots, scene);
    if (!trw_fill_slots(task, &slots))
        return false;
    for (size_t i = 0; i < count; i++) {
        trw_overwrite_number(task, slots.edit, file->node, scr->table_at + 4 * i, 4,
                             scr->big_endian, entries[i].offset);
        trw_overwrite_number(task, slots.edit, file->node, models[i].entry_at, 4, scr->big_endian,
                             slots.items[slot_of(scr, slots.items, i)].offset);
        if (i < scene->entries.count)
            trw_overwrite(
                task, slots.edit, file->node, models[i].entry_at + PLACE_FIELD,
                (trw_bytes){scene->entries.items[i].bytes.data + PLACE_FIELD, 3 * sizeof(trw_vec3)},
                8);
    }
    return trw_ok(task);
}

const trw_writer trw_scr_writer = {
    .model = write,
    .stores = TRW_MESH_CHANGE | TRW_MATERIAL_CHANGE | TRW_PLACEMENT_CHANGE | TRW_WHOLE_PLACEMENTS,
    .is_placed = trw_is_always_placed,
    .rebuild = rebuild,
};
