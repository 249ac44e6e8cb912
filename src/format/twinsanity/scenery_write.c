// A placement stays in its cell while it fits there. Any other, and each new one, goes to the root.

#include "format/twinsanity/scenery_write.h"

#include "fit/model/match_objects.h"
#include "fit/model/points.h"
#include "format/twinsanity/fields.h"
#include "format/twinsanity/scenery.h"

// A placement's box and matrix are kept as bytes, at these places in the writer's copy of the item.
typedef struct entry {
    uint32_t id;
    bool is_lod;
    bool is_gone;
    size_t box_at, matrix_at;
} entry;

typedef TRW_LIST(entry) entry_list;

typedef struct writer {
    trw_task *task;
    const trw_edit *edit;
    const trw_twin_own_meshes *own;
    trw_buffer *bytes;
    trw_twin_scenery scenery;
    entry_list entries; // the old placements, and then those that join the root
    size_t strays;
} writer;

bool trw_twin_is_scenery_change(const trw_model_edit *edit, const trw_model_change *change)
{
    return change->placement &&
           trw_twin_place_of(&edit->old, change->placement->source)->item->kind == TRW_TWIN_SCENERY;
}

bool trw_twin_has_moved(const trw_model_edit *edit, const trw_model_change *change)
{
    const trw_matrix *now = &change->placement->world;
    trw_transform old = edit->old.objects.items[change->placement->source].transform;
    trw_matrix was = trw_matrix_from(old); // its group stands at the origin
    return change->index == TRW_NONE || change->edited_index == TRW_NONE ||
           trw_axes_gap(&was, now) > 2e-5F ||
           trw_gap(old.translation, trw_origin_of(now)) > 1e-6F * trw_largest_part(old.translation);
}

// ---- Each change ----

static const trw_object *source_of(const writer *work, const trw_model_change *change)
{
    return &work->edit->model.old.objects.items[change->placement->source];
}

static size_t number_of(const writer *work, const trw_model_change *change)
{
    return trw_twin_place_of(&work->edit->model.old, change->placement->source)->number;
}

static const trw_matrix *baked_into(const writer *work, uint32_t mesh)
{
    const trw_twin_build *build = work->edit->model.old.origin;
    return build->origins.items[mesh].baked;
}

static trw_matrix matrix_of(const writer *work, const trw_model_change *change)
{
    const trw_matrix *baked = baked_into(work, source_of(work, change)->mesh);
    return baked ? trw_matrix_multiply(&change->placement->world, baked) : change->placement->world;
}

// In the space that the game has it in.
static trw_twin_extent extent_of(const writer *work, uint32_t number)
{
    const trw_mesh *mesh = &work->edit->model.fitted.meshes.items[number];
    const trw_matrix *baked = baked_into(work, number);
    trw_matrix back;
    if (!baked || !trw_matrix_invert(baked, &back))
        back = trw_matrix_from(TRW_NO_TRANSFORM);
    return trw_twin_extent_of_mesh(mesh, &back);
}

// It has no simpler meshes, so it is no LOD any more.
static void show_own(writer *work, entry *placed, const trw_twin_own_mesh *own,
                     const trw_matrix *matrix)
{
    placed->id = own->id;
    placed->is_lod = false;
    trw_twin_grow_box(work->bytes, placed->box_at, &own->growth, matrix);
}

// For fitted meshes that have become new items, as sheared copies do.
static void show_own_meshes(writer *work)
{
    const trw_model *fitted = &work->edit->model.fitted;
    for (uint32_t i = 0; i < fitted->objects.count && trw_ok(work->task); i++) {
        const trw_twin_place *place = trw_twin_place_of(fitted, i);
        const trw_twin_own_mesh *own =
            place
                ? trw_twin_find_own(work->own, &fitted->meshes.items[fitted->objects.items[i].mesh])
                : NULL;
        if (own)
            show_own(work, &work->entries.items[place->number], own,
                     &work->scenery.placements.items[place->number].matrix);
    }
}

// Appends a copy of some of the bytes, and gives its place.
static size_t repeat(trw_buffer *bytes, size_t at, size_t size)
{
    uint8_t *copy = trw_put_space(bytes, size);
    if (copy)
        memcpy(copy, bytes->data + at, size);
    return bytes->size - size;
}

static void place(writer *work, const trw_model_change *change)
{
    trw_task *task = work->task;
    size_t number = number_of(work, change);
    const trw_twin_placement *old = &work->scenery.placements.items[number];
    trw_matrix matrix = matrix_of(work, change);
    trw_matrix inverse;
    if (!trw_matrix_invert(&matrix, &inverse)) {
        trw_set_failure(task, TROWEL_REFUSED, "the object \"%s\" is scaled to nothing, or too far",
                        trw_object_name(&work->edit->model.edited, change->edited_index));
        return;
    }
    trw_twin_extent extent = extent_of(work, source_of(work, change)->mesh);
    const trw_twin_own_mesh *own = trw_twin_find_own(work->own, change->placement->own_mesh);
    trw_twin_growth growth = own ? own->growth : (trw_twin_growth){extent, extent};
    entry moved = work->entries.items[number];
    moved.is_gone = false;
    bool is_new = change->index == TRW_NONE;
    if (is_new) {
        moved.box_at = repeat(work->bytes, moved.box_at, TRW_TWIN_BOX_SIZE);
        moved.matrix_at = repeat(work->bytes, moved.matrix_at, TRW_TWIN_MATRIX_SIZE);
    }
    if (own)
        show_own(work, &moved, own, &old->matrix);
    if (trw_twin_has_moved(&work->edit->model, change)) {
        trw_twin_move_box(work->bytes, moved.box_at, growth.after, &old->matrix, &matrix);
        trw_twin_patch_matrix(work->bytes, moved.matrix_at, &matrix);
    }
    if (!is_new &&
        !trw_twin_leaves_cell(task, work->edit, old->cell_at, &growth, &old->matrix, &matrix)) {
        work->entries.items[number] = moved;
        return;
    }
    work->entries.items[number].is_gone |= !is_new;
    trw_append(task, &work->entries, moved);
    work->strays += trw_twin_leaves_cell(task, work->edit, work->scenery.cells.items->end, &growth,
                                         &old->matrix, &matrix);
}

// A distant mesh has no placement of its own, so it can only do as its nearest one does.
static void require_same_as_nearest(const writer *work, const trw_model_change *change)
{
    const trw_model_edit *model = &work->edit->model;
    const trw_twin_placement *placements = work->scenery.placements.items;
    trw_matrix own = matrix_of(work, change);
    for (size_t i = 0; !change->placement->own_mesh && i < model->changes.count; i++) {
        const trw_model_change *other = &model->changes.items[i];
        if (!trw_twin_is_scenery_change(model, other) || source_of(work, other)->is_lower_detail ||
            placements[number_of(work, other)].id != placements[number_of(work, change)].id ||
            (other->edited_index == TRW_NONE) != (change->edited_index == TRW_NONE))
            continue;
        trw_matrix nearest = matrix_of(work, other);
        if (trw_axes_gap(&own, &nearest) < 1e-3F &&
            trw_gap(trw_origin_of(&own), trw_origin_of(&nearest)) < 1e-3F)
            return;
    }
    trw_set_failure(
        work->task, TROWEL_REFUSED,
        "%s; it is a lower level of detail, which goes wherever the nearest one goes, so "
        "change that one",
        change->text);
}

// ---- The new item ----

static void put_cell(const writer *work, trw_buffer *out, const entry_list *entries)
{
    entry_list sorted = {0};
    trw_put_u32(out, TRW_TWIN_PLACEMENTS_TAG);
    for (int of_lods = 0; of_lods <= 1; of_lods++) {
        size_t before = sorted.count;
        for (size_t i = 0; i < entries->count; i++) {
            if (entries->items[i].is_lod == of_lods)
                trw_append(work->task, &sorted, entries->items[i]);
        }
        if (sorted.count - before > UINT16_MAX)
            trw_set_failure(work->task, TROWEL_REFUSED,
                            "a cell of the scenery holds at most %d copies", UINT16_MAX);
        trw_put_u16(out, (uint16_t)(sorted.count - before));
    }
    for (size_t i = 0; i < sorted.count; i++)
        trw_put(out, work->bytes->data + sorted.items[i].box_at, TRW_TWIN_BOX_SIZE);
    for (size_t i = 0; i < sorted.count; i++)
        trw_put_u32(out, sorted.items[i].id);
    for (size_t i = 0; i < sorted.count; i++)
        trw_put(out, work->bytes->data + sorted.items[i].matrix_at, TRW_TWIN_MATRIX_SIZE);
}

static void gather(const writer *work, entry_list *out, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        if (!work->entries.items[i].is_gone)
            trw_append(work->task, out, work->entries.items[i]);
    }
}

static trw_buffer encode(const writer *work, const trw_twin_item *item)
{
    trw_buffer out = {.task = work->task};
    size_t done = 0;
    for (size_t i = 0; i < work->scenery.cells.count; i++) {
        const trw_twin_cell *cell = &work->scenery.cells.items[i];
        entry_list entries = {0};
        gather(work, &entries, cell->first, cell->first + cell->count);
        if (i == 0)
            gather(work, &entries, work->scenery.placements.count, work->entries.count);
        if (cell->count + entries.count == 0)
            continue;
        trw_put(&out, work->bytes->data + done, (size_t)(cell->start - item->offset) - done);
        put_cell(work, &out, &entries);
        done = (size_t)(cell->end - item->offset);
    }
    trw_put(&out, work->bytes->data + done, (size_t)item->size - done);
    return out;
}

bool trw_twin_write_scenery(trw_twin_draft *draft, const trw_twin_own_meshes *own)
{
    trw_task *task = draft->task;
    const trw_model_edit *model = &draft->edit->model;
    bool has_changed = own->all.count > 0;
    for (size_t i = 0; i < model->changes.count; i++)
        has_changed |= trw_twin_is_scenery_change(model, &model->changes.items[i]);
    if (!has_changed)
        return trw_ok(task);
    const trw_twin_item *item = trw_twin_item_in(draft->chunk, TRW_TWIN_SCENERY, 0);
    writer work = {task, draft->edit, own, .bytes = trw_twin_bytes_of(draft, item)};
    if (!work.bytes)
        return false;
    trw_reader old = trw_twin_load(task, item);
    if (!trw_twin_read_scenery(&old, &work.scenery))
        return trw_prefix_failure(task, "%s", item->path);
    for (size_t i = 0; i < work.scenery.placements.count; i++) {
        const trw_twin_placement *each = &work.scenery.placements.items[i];
        trw_append(task, &work.entries,
                   (entry){each->id, each->is_lod, false, (size_t)(each->box_at - item->offset),
                           (size_t)(each->matrix_at - item->offset)});
    }
    show_own_meshes(&work);
    // Copies are made first, while their sources are as they were.
    size_t count = model->changes.count;
    for (size_t turn = 0; turn < 2 * count && trw_ok(task); turn++) {
        const trw_model_change *change = &model->changes.items[turn < count ? turn : turn - count];
        if (!trw_twin_is_scenery_change(model, change) ||
            (change->index == TRW_NONE) != (turn < count) ||
            !(change->placement->own_mesh || trw_twin_has_moved(model, change)))
            continue;
        if (source_of(&work, change)->is_lower_detail)
            require_same_as_nearest(&work, change);
        else if (change->edited_index == TRW_NONE)
            work.entries.items[number_of(&work, change)].is_gone = true;
        else
            place(&work, change);
    }
    if (!trw_ok(task))
        return false;
    trw_twin_warn_of_strays(task, work.strays);
    *work.bytes = encode(&work, item);
    return trw_ok(task);
}
