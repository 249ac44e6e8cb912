// Each changed mesh of a model replaces the model, skin or blend skin item that it was made from.
// A level's placements and the collision go back from here too.

#include "format/twinsanity/boxes.h"
#include "format/twinsanity/collision.h"
#include "format/twinsanity/collision_follow.h"
#include "format/twinsanity/instances_write.h"
#include "format/twinsanity/models.h"
#include "format/twinsanity/reshape.h"
#include "format/twinsanity/scenery_write.h"
#include "format/twinsanity/sections_write.h"
#include "format/twinsanity/strips.h"
#include "format/twinsanity/write.h"

// A part past the old ones. It carries on one of them, or else has a material that is new here.
typedef struct addition {
    size_t continues;
    uint32_t material;
} addition;

typedef TRW_LIST(addition) additions;

typedef struct writer {
    trw_task *task;
    trw_edit *edit;
    const trw_twin_chunk *chunk;
    const trw_twin_build *build;
    trw_twin_draft draft;
    const trw_twin_growth **growths;
} writer;

static bool replace(writer *work, const trw_twin_item *item, trw_bytes bytes)
{
    trw_task *task = work->task;
    bool is_first = !trw_twin_has_copy(&work->draft, item);
    trw_buffer *copy = trw_twin_bytes_of(&work->draft, item);
    if (!copy)
        return false;
    if (is_first) {
        copy->size = 0;
        trw_put(copy, bytes.data, bytes.size);
    }
    return (copy->size == bytes.size && memcmp(copy->data, bytes.data, bytes.size) == 0) ||
           trw_fail(task, TROWEL_REFUSED,
                    "another mesh is also made from %s, and changes it in another way; edit only "
                    "one of them",
                    item->path);
}

// The old parts keep their places, since meshes give materials by place.
static trw_buffer encode(trw_task *task, const trw_twin_geometry *geometry, size_t old_count,
                         additions *added)
{
    trw_buffer out = {.task = task};
    trw_buffer later = {.task = task};
    trw_put_u32(&out, 0);
    if (geometry->kind == TRW_TWIN_BLEND_SKIN)
        trw_put_u32(&out, geometry->shape_count);
    for (size_t i = 0; i < geometry->parts.count; i++) {
        const trw_twin_part *part = &geometry->parts.items[i];
        size_t next = part->stored.size ? part->vertices.count : 0;
        if (part->stored.size)
            trw_put(&out, part->stored.data, part->stored.size);
        else if (i < old_count)
            next = trw_twin_put_part(&out, geometry, part, 0);
        while (next < part->vertices.count &&
               trw_append(task, added, (addition){i < old_count ? i : TRW_ABSENT, part->material}))
            next = trw_twin_put_part(&later, geometry, part, next);
    }
    trw_put(&out, later.data, later.size);
    trw_patch_u32(&out, 0, (uint32_t)(old_count + added->count));
    return out;
}

static void extend_user(writer *work, const trw_twin_item *user, const trw_twin_item *model,
                        size_t old_count, const additions *added)
{
    trw_reader bytes = trw_twin_load(work->task, user);
    trw_twin_ids ids;
    if (trw_twin_read_mesh(&bytes, &ids) != model->id || ids.count == 0 || !trw_ok(work->task)) {
        trw_clear_failure(work->task); // a broken mesh uses nothing
        return;
    }
    trw_buffer out = {.task = work->task};
    trw_put(&out, bytes.data, sizeof(uint32_t));
    trw_put_u32(&out, (uint32_t)(old_count + added->count));
    for (size_t i = 0; i < old_count + added->count; i++) {
        addition part = i < old_count ? (addition){.continues = i} : added->items[i - old_count];
        trw_put_u32(&out, part.continues == TRW_ABSENT
                              ? part.material
                              : trw_twin_id_at(ids, TRW_MIN(part.continues, ids.count - 1)));
    }
    size_t model_id_at = bytes.position - sizeof(uint32_t);
    trw_put(&out, bytes.data + model_id_at, bytes.size - model_id_at);
    if (trw_ok(work->task))
        replace(work, user, trw_buffer_bytes(&out));
}

static bool extend_users(writer *work, const trw_twin_item *model, size_t old_count,
                         const additions *added)
{
    if (trw_twin_is_loose(model))
        return trw_fail(work->task, TROWEL_REFUSED,
                        "it needs more parts than its %zu, which only its chunk can give "
                        "materials; edit it there",
                        old_count);
    for (size_t i = 0; i < work->chunk->items.count && trw_ok(work->task); i++) {
        const trw_twin_item *user = &work->chunk->items.items[i];
        if (user->size > 0 && (user->kind == TRW_TWIN_MESH || user->kind == TRW_TWIN_RIGID_MODEL))
            extend_user(work, user, model, old_count, added);
    }
    return trw_ok(work->task);
}

static trw_mesh unbaked(trw_task *task, const trw_mesh *mesh, const trw_matrix *baked)
{
    trw_matrix inverse;
    if (!baked)
        return *mesh;
    trw_mesh copy = {.name = mesh->name};
    if (!trw_matrix_invert(baked, &inverse))
        trw_set_failure(task, TROWEL_REFUSED, "its placement flattens it; edit another copy");
    for (size_t i = 0; i < mesh->primitives.count && trw_ok(task); i++) {
        trw_primitive primitive = trw_twin_bake(task, &mesh->primitives.items[i], &inverse);
        trw_append(task, &copy.primitives, primitive);
    }
    return copy;
}

static bool can_write(const writer *work, const trw_twin_item *item, bool has_new_faces)
{
    trw_task *task = work->task;
    if (!item)
        return trw_fail(task, TROWEL_REFUSED,
                        "it is only a copy of an object, which can be moved but not reshaped; edit "
                        "that object's own GLB, in the folder of its RM2");
    if (item->chunk != work->chunk)
        return trw_fail(task, TROWEL_REFUSED, "it is stored in %s; edit it there",
                        item->chunk->file->name);
    if (trw_twin_is_loose(item) && item->kind != TRW_TWIN_MODEL && has_new_faces)
        return trw_fail(task, TROWEL_REFUSED,
                        "a skin takes new faces only with its skeleton; edit its object's GLB");
    return true;
}

static bool write_mesh(writer *work, const trw_model_change *change)
{
    size_t number = change->index;
    trw_task *task = work->task;
    const trw_edit *edit = work->edit;
    trw_twin_origin origin = work->build->origins.items[number];
    const trw_twin_item *item = origin.geometry;
    bool has_new_faces = change->new_topology != NULL;
    if (!can_write(work, item, has_new_faces))
        return false;
    trw_reader bytes = trw_twin_load(task, item);
    trw_twin_geometry geometry = {item->kind, .is_xbox = item->chunk->is_xbox};
    if (!trw_twin_read_geometry(&bytes, &geometry))
        return false;
    if (geometry.is_xbox)
        return trw_fail(task, TROWEL_UNSUPPORTED, "the Xbox's models cannot be put back");

    size_t old_count = geometry.parts.count;
    trw_twin_growth growth = {.before = trw_twin_extent_of(&geometry)};
    trw_mesh old = unbaked(task, &edit->model.old.meshes.items[number], origin.baked);
    trw_mesh new = unbaked(task, &edit->model.fitted.meshes.items[number], origin.baked);
    if (!trw_ok(task) ||
        !trw_twin_reshape(task, &geometry, &old, &new, has_new_faces,
                          edit->flags & TROWEL_APPROXIMATE, work->build->material_uses.items))
        return false;
    growth.after = trw_twin_extent_of(&geometry);
    work->growths[item - work->chunk->items.items] = trw_copy(task, &growth, sizeof growth);

    additions added = {0};
    trw_buffer out = encode(task, &geometry, old_count, &added);
    trw_put(&out, bytes.data + bytes.position, trw_reader_left(&bytes));
    return trw_ok(task) && replace(work, item, trw_buffer_bytes(&out)) &&
           (item->kind != TRW_TWIN_MODEL || added.count == 0 ||
            extend_users(work, item, old_count, &added));
}

// The game stores their vertices once, as it does those of a mesh's copies.
static void note_meshes_of_same_item(const writer *work)
{
    const trw_model_edit *model = &work->edit->model;
    for (size_t i = 0; i < model->old.meshes.count && !work->edit->note; i++) {
        const trw_mesh *mesh = &model->old.meshes.items[i];
        const trw_twin_item *item = work->build->origins.items[i].geometry;
        if (mesh->primitives.count && !trw_change_of_mesh(model, i) &&
            trw_twin_has_copy(&work->draft, item))
            work->edit->note = trw_format_text(
                work->task, "the mesh \"%s\" is the same item in the game, and changes too",
                mesh->name);
    }
}

// A LOD whose nearest mesh has a new shape shows that mesh from afar too, in place of those that
// the user has not reshaped. `reshaped` has the ids of meshes.
static void reuse_nearest_mesh(const writer *work, const trw_twin_item *lod,
                               const trw_map *reshaped)
{
    trw_reader bytes = trw_twin_load(work->task, lod);
    trw_twin_ids ids = trw_twin_read_lod(&bytes);
    if (!trw_ok(work->task) || ids.count == 0 ||
        trw_map_get(reshaped, trw_twin_id_at(ids, 0)) == TRW_ABSENT) {
        trw_clear_failure(work->task); // a broken LOD shows nothing
        return;
    }
    uint64_t ids_at = lod->offset + bytes.position - ids.count * sizeof(uint32_t);
    for (size_t i = 1; i < ids.count; i++) {
        if (trw_map_get(reshaped, trw_twin_id_at(ids, i)) == TRW_ABSENT)
            trw_overwrite_number(work->task, work->edit, work->edit->file->node,
                                 ids_at + i * sizeof(uint32_t), sizeof(uint32_t), false,
                                 trw_twin_id_at(ids, 0));
    }
}

static bool are_same_faces(const trw_twin_faces *a, const trw_twin_faces *b)
{
    bool are_same = a->count == b->count;
    for (size_t i = 0; are_same && i < 3 * a->count; i++)
        are_same = a->items[i / 3].surface == b->items[i / 3].surface &&
                   trw_same_point(a->items[i / 3].corners[i % 3], b->items[i / 3].corners[i % 3]);
    return are_same;
}

static bool write_collision(writer *work)
{
    trw_task *task = work->task;
    trw_edit *edit = work->edit;
    trw_twin_faces old = trw_twin_collision_faces(task, &edit->model.old);
    trw_twin_faces new = trw_twin_collision_faces(task, &edit->model.fitted);
    const trw_twin_item *item = edit->entry->data;
    return are_same_faces(&old, &new)
               ? trw_ok(task)
               : trw_twin_replace_item(task, edit, item,
                                       trw_twin_encode_collision(task, item, &new));
}

bool trw_twin_write_model(trw_task *task, const trw_file *file, trw_edit *edit)
{
    const trw_twin_chunk *chunk = file->state;
    const trw_model_edit *model = &edit->model;
    writer work = {task,
                   edit,
                   chunk,
                   model->old.origin,
                   {task, edit, chunk, .build = model->old.origin},
                   .growths = trw_new(task, const trw_twin_growth *, chunk->items.count)};
    if (edit->entry->id == TRW_TWIN_AS_COLLISION)
        return write_collision(&work);
    trw_map reshaped = {0};
    for (size_t i = 0; work.growths && i < model->changes.count; i++) {
        const trw_model_change *change = &model->changes.items[i];
        if (change->what != TRW_MESH_CHANGE)
            continue;
        if (!write_mesh(&work, change))
            return trw_prefix_failure(task, "the mesh \"%s\"",
                                      model->old.meshes.items[change->index].name);
        const trw_twin_item *user = work.build->origins.items[change->index].user;
        if (user && trw_has_new_shape(model, change->index))
            trw_map_set(task, &reshaped, user->id, i);
    }
    for (size_t i = 0; reshaped.count && i < chunk->items.count && trw_ok(task); i++) {
        if (chunk->items.items[i].kind == TRW_TWIN_LOD)
            reuse_nearest_mesh(&work, &chunk->items.items[i], &reshaped);
    }
    trw_twin_draft *draft = &work.draft;
    if (!work.growths || !trw_twin_grow_boxes(draft, work.growths) ||
        (edit->entry->id == TRW_TWIN_AS_LEVEL &&
         !(trw_twin_write_instances(draft) && trw_twin_write_scenery(draft) &&
           trw_twin_follow_scenery(draft))))
        return false;
    note_meshes_of_same_item(&work);
    return trw_twin_store_draft(draft);
}
