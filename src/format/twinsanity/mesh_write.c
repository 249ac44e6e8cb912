#include "format/twinsanity/mesh_write.h"

#include "fit/model/match_objects.h"
#include "format/twinsanity/game_mesh.h"
#include "format/twinsanity/items.h"
#include "format/twinsanity/reshape.h"
#include "format/twinsanity/sections_write.h"
#include "format/twinsanity/strips.h"

// A part of a new item. It is an old one or carries that on, or else has a material of its own.
typedef struct part_source {
    size_t old; // or TRW_ABSENT
    uint32_t material;
} part_source;

typedef struct writer {
    trw_task *task;
    trw_twin_draft *draft;
    const trw_twin_materials *materials;
    const uint8_t *joint_numbers;
    trw_twin_own_meshes *own;
    trw_twin_growths growths;
    trw_map written;   // the mesh that was stored, by its user or else its geometry
    trw_map new_looks; // likewise, by the ids of mesh items that look different now
} writer;

// A model, skin or blend skin, with a mesh worked into it.
typedef struct new_item {
    trw_bytes bytes;
    bool is_apart;    // no other user gives its parts their materials, so empty ones can go
    size_t old_count; // of its parts
    TRW_LIST(part_source) parts;
    trw_twin_growth growth;
} new_item;

// ---- Geometry ----

static bool draws(const trw_twin_part *part)
{
    for (size_t i = 0; i < part->vertices.count; i++) {
        if (!part->vertices.items[i].is_silent)
            return true;
    }
    return false;
}

// The old parts keep their places, since meshes give materials by place.
static trw_buffer encode(trw_task *task, const trw_twin_geometry *geometry, new_item *made)
{
    trw_buffer out = {.task = task};
    trw_buffer later = {.task = task};
    TRW_LIST(part_source) added = {0};
    trw_put_u32(&out, 0);
    if (geometry->kind == TRW_TWIN_BLEND_SKIN)
        trw_put_u32(&out, geometry->shape_count);
    for (size_t i = 0; i < geometry->parts.count; i++) {
        const trw_twin_part *part = &geometry->parts.items[i];
        part_source source = {i < made->old_count ? i : TRW_ABSENT, part->material};
        size_t next = part->stored.size ? part->vertices.count : 0;
        if (made->is_apart && !draws(part))
            continue;
        if (part->stored.size)
            trw_put(&out, part->stored.data, part->stored.size);
        else if (i < made->old_count)
            next = trw_twin_put_part(&out, geometry, part, 0);
        if (i < made->old_count)
            trw_append(task, &made->parts, source);
        while (next < part->vertices.count && trw_append(task, &added, source))
            next = trw_twin_put_part(&later, geometry, part, next);
    }
    for (size_t i = 0; i < added.count; i++)
        trw_append(task, &made->parts, added.items[i]);
    trw_put(&out, later.data, later.size);
    trw_patch_u32(&out, 0, (uint32_t)made->parts.count);
    return out;
}

static bool can_write(const writer *work, const trw_twin_item *item, bool has_new_faces)
{
    trw_task *task = work->task;
    if (!item)
        return trw_fail(task, TROWEL_REFUSED,
                        "it is only a copy of an object, which can be moved but not changed; edit "
                        "that object's own GLB, in the folder of its RM2");
    if (trw_twin_is_loose(item) && item->kind != TRW_TWIN_MODEL && has_new_faces)
        return trw_fail(task, TROWEL_REFUSED,
                        "a skin takes new faces only with its skeleton; edit its object's GLB");
    return trw_twin_require_own(work->draft, item);
}

// `mesh` is fitted to the old mesh `number`.
static bool make_item(const writer *work, uint32_t number, const trw_mesh *mesh, bool has_new_faces,
                      new_item *made)
{
    trw_task *task = work->task;
    const trw_edit *edit = work->draft->edit;
    trw_twin_origin origin = work->draft->build->origins.items[number];
    const trw_twin_item *item = origin.geometry;
    if (!can_write(work, item, has_new_faces))
        return false;
    trw_reader bytes = trw_twin_load(task, item);
    trw_twin_geometry geometry = {item->kind, .is_xbox = item->chunk->is_xbox};
    if (!trw_twin_read_geometry(&bytes, &geometry))
        return false;
    if (geometry.is_xbox)
        return trw_fail(task, TROWEL_UNSUPPORTED, "the Xbox's models cannot be put back");

    made->old_count = geometry.parts.count;
    made->growth.before = trw_twin_extent_of(&geometry);
    trw_mesh old = trw_twin_unbaked(task, &edit->model.old.meshes.items[number], origin.baked);
    trw_mesh new = trw_twin_unbaked(task, mesh, origin.baked);
    new = trw_twin_tinted(task, &new, work->materials->tints);
    trw_twin_reshaping how = {has_new_faces, edit->flags & TROWEL_APPROXIMATE,
                              work->materials->uses, work->joint_numbers};
    if (!trw_ok(task) || !trw_twin_reshape(task, &geometry, &old, &new, &how))
        return false;
    made->growth.after = trw_twin_extent_of(&geometry);
    trw_buffer out = encode(task, &geometry, made);
    trw_put(&out, bytes.data + bytes.position, trw_reader_left(&bytes));
    made->bytes = trw_buffer_bytes(&out);
    return trw_ok(task);
}

static bool replace(const writer *work, const trw_twin_item *item, trw_bytes bytes)
{
    bool is_first = !trw_twin_has_copy(work->draft, item);
    trw_buffer *copy = trw_ok(work->task) ? trw_twin_bytes_of(work->draft, item) : NULL;
    if (!copy)
        return false;
    if (is_first) {
        copy->size = 0;
        trw_put(copy, bytes.data, bytes.size);
    }
    return (copy->size == bytes.size && memcmp(copy->data, bytes.data, bytes.size) == 0) ||
           trw_fail(work->task, TROWEL_REFUSED,
                    "another mesh is also made from %s, and changes it in another way; edit only "
                    "one of them",
                    item->path);
}

// ---- A model's users: the meshes and rigid models that give it materials ----

// A broken one uses nothing.
static bool uses_model(trw_task *task, const trw_twin_item *user, const trw_twin_item *model)
{
    if (user->size == 0 || (user->kind != TRW_TWIN_MESH && user->kind != TRW_TWIN_RIGID_MODEL))
        return false;
    trw_task scratch = trw_task_begin(task);
    trw_reader bytes = trw_twin_load(&scratch, user);
    trw_twin_ids ids;
    bool uses = trw_twin_read_mesh(&bytes, &ids) == model->id && ids.count > 0 && trw_ok(&scratch);
    trw_task_abandon(task, &scratch);
    return uses;
}

static bool has_other_users(const writer *work, const trw_twin_origin *origin)
{
    const trw_twin_chunk *chunk = work->draft->chunk;
    for (size_t i = 0; origin->user && i < chunk->items.count; i++) {
        if (&chunk->items.items[i] != origin->user &&
            uses_model(work->task, &chunk->items.items[i], origin->geometry))
            return true;
    }
    return false;
}

// The user, as it must be to show the new item under that id.
static trw_bytes encode_user(trw_task *task, const trw_twin_item *user, const new_item *made,
                             uint32_t model_id)
{
    trw_reader bytes = trw_twin_load(task, user);
    trw_twin_ids ids;
    trw_twin_read_mesh(&bytes, &ids);
    if (!trw_ok(task))
        return (trw_bytes){0};
    size_t count = ids.count ? made->parts.count : 0;
    trw_buffer out = {.task = task};
    trw_put(&out, bytes.data, sizeof(uint32_t));
    trw_put_u32(&out, (uint32_t)count);
    for (size_t i = 0; i < count; i++) {
        part_source part = made->parts.items[i];
        trw_put_u32(&out, part.old == TRW_ABSENT
                              ? part.material
                              : trw_twin_id_at(ids, TRW_MIN(part.old, ids.count - 1)));
    }
    trw_put_u32(&out, model_id);
    trw_put(&out, bytes.data + bytes.position, trw_reader_left(&bytes));
    return trw_buffer_bytes(&out);
}

static bool extend_users(const writer *work, const trw_twin_item *model, const new_item *made)
{
    if (trw_twin_is_loose(model))
        return trw_fail(work->task, TROWEL_REFUSED,
                        "it needs more parts than its %zu, which only its chunk can give "
                        "materials; edit it there",
                        made->old_count);
    for (size_t i = 0; i < model->chunk->items.count && trw_ok(work->task); i++) {
        const trw_twin_item *user = &model->chunk->items.items[i];
        if (uses_model(work->task, user, model))
            replace(work, user, encode_user(work->task, user, made, model->id));
    }
    return trw_ok(work->task);
}

// Stores the item as a new model, and gives a copy of its user that shows that.
static trw_bytes add_model(const writer *work, const trw_twin_item *user, const new_item *made)
{
    uint32_t id = trw_twin_add_graphics(work->task, work->draft->edit, TRW_TWIN_MODEL, made->bytes);
    return encode_user(work->task, user, made, id);
}

// ---- Each mesh ----

const trw_twin_own_mesh *trw_twin_find_own(const trw_twin_own_meshes *own, const trw_mesh *mesh)
{
    size_t at = trw_map_get(&own->by_mesh, (uintptr_t)mesh);
    return at < own->all.count ? &own->all.items[at] : NULL;
}

static bool add_own_mesh(const writer *work, uint32_t number, const trw_mesh *mesh,
                         bool has_new_faces)
{
    trw_task *task = work->task;
    trw_twin_own_meshes *own = work->own;
    new_item made = {.is_apart = true};
    if (trw_map_add(task, &own->by_mesh, (uintptr_t)mesh, own->all.count) != own->all.count ||
        !make_item(work, number, mesh, has_new_faces, &made))
        return trw_ok(task);
    const trw_twin_item *user = work->draft->build->origins.items[number].user;
    uint32_t id =
        trw_twin_add_graphics(task, work->draft->edit, user->kind, add_model(work, user, &made));
    return trw_append(task, &own->all, (trw_twin_own_mesh){id, made.growth});
}

// A sheared copy looks like a mesh of its own in an editor, so an edit makes it one.
static bool is_sheared_copy(const writer *work, uint32_t number)
{
    const trw_model *old = &work->draft->edit->model.old;
    const trw_twin_origin *origins = work->draft->build->origins.items;
    bool has_others = false;
    for (size_t i = 0; origins[number].baked && i < old->objects.count; i++) {
        const trw_object *object = &old->objects.items[i];
        if (object->mesh == number && object->is_lower_detail)
            return false;
        has_others |= object->mesh != TRW_NONE && object->mesh != number &&
                      origins[object->mesh].geometry == origins[number].geometry;
    }
    return has_others;
}

static bool has_new_material(const writer *work, const trw_mesh *mesh)
{
    for (size_t p = 0; p < mesh->primitives.count; p++) {
        uint32_t material = mesh->primitives.items[p].material;
        if (material != TRW_NONE && material >= work->draft->build->material_uses.count)
            return true;
    }
    return false;
}

static uintptr_t key_of(const trw_twin_origin *origin)
{
    return (uintptr_t)(origin->user ? origin->user : origin->geometry);
}

// The other users of a model share its shape, but neither a tint nor a new material.
static bool write_mesh(writer *work, uint32_t number, bool has_new_faces)
{
    trw_task *task = work->task;
    const trw_model *fitted = &work->draft->edit->model.fitted;
    const trw_mesh *mesh = &fitted->meshes.items[number];
    const trw_twin_origin *origin = &work->draft->build->origins.items[number];
    new_item made = {.is_apart = (trw_twin_is_tinted(mesh, work->materials->tints) ||
                                  has_new_material(work, mesh)) &&
                                 has_other_users(work, origin)};
    if (!make_item(work, number, mesh, has_new_faces, &made))
        return false;
    trw_twin_note_growth(task, &work->growths, made.is_apart ? origin->user : origin->geometry,
                         made.growth);
    trw_map_set(task, &work->written, key_of(origin), number);
    if (made.is_apart)
        return trw_twin_require_own(work->draft, origin->user) &&
               replace(work, origin->user, add_model(work, origin->user, &made));
    return replace(work, origin->geometry, made.bytes) &&
           (origin->geometry->kind != TRW_TWIN_MODEL || made.parts.count == made.old_count ||
            extend_users(work, origin->geometry, &made));
}

static void note_new_look(writer *work, uint32_t number)
{
    const trw_twin_item *user = work->draft->build->origins.items[number].user;
    if (user && user->kind == TRW_TWIN_MESH)
        trw_map_set(work->task, &work->new_looks, user->id, number);
}

static bool write_edited(writer *work, const trw_model_change *change)
{
    const trw_model_edit *model = &work->draft->edit->model;
    uint32_t number = change->index;
    const trw_mesh *mesh = &model->fitted.meshes.items[number];
    bool is_edited = mesh->primitives.items != model->old.meshes.items[number].primitives.items;
    const trw_twin_item *item = work->draft->build->origins.items[number].geometry;
    if (!is_edited && (!item || mesh->primitives.count == 0)) // `trowel check` names them all
        return true;
    if (is_edited && is_sheared_copy(work, number))
        return add_own_mesh(work, number, mesh, change->new_topology != NULL);
    if (is_edited && change->details & ~(unsigned)TRW_NEW_NORMALS)
        note_new_look(work, number);
    return write_mesh(work, number, change->new_topology != NULL);
}

// A mesh that the user left alone may still take a tint, or its joints' new numbers.
static bool write_if_affected(writer *work, uint32_t number)
{
    const trw_mesh *mesh = &work->draft->edit->model.fitted.meshes.items[number];
    const trw_twin_origin *origin = &work->draft->build->origins.items[number];
    bool is_tinted = trw_twin_is_tinted(mesh, work->materials->tints);
    if (is_tinted) {
        note_new_look(work, number);
        trw_twin_add_note(work->draft, "the tint is stored in the vertex colours");
    }
    bool is_skin = origin->geometry && origin->geometry->kind != TRW_TWIN_MODEL;
    return !(is_tinted || (is_skin && work->joint_numbers)) ||
           trw_map_get(&work->written, key_of(origin)) != TRW_ABSENT ||
           trw_twin_find_own(work->own, mesh) || write_mesh(work, number, false);
}

// ---- What follows from them ----

// The game stores their vertices once, as it does those of a mesh's copies.
static void note_meshes_of_same_item(const writer *work)
{
    const trw_model_edit *model = &work->draft->edit->model;
    for (size_t i = 0; i < model->old.meshes.count; i++) {
        const trw_mesh *mesh = &model->old.meshes.items[i];
        const trw_twin_origin *origin = &work->draft->build->origins.items[i];
        if (mesh->primitives.count && !trw_change_of_mesh(model, i) && origin->geometry &&
            origin->geometry->kind == TRW_TWIN_MODEL &&
            !trw_twin_is_tinted(mesh, work->materials->tints) &&
            trw_twin_growth_of(&work->growths, origin)) {
            trw_twin_add_note(
                work->draft,
                trw_format_text(work->task,
                                "the mesh \"%s\" is the same item in the game, and changes too",
                                mesh->name));
            return;
        }
    }
}

// A LOD whose nearest mesh looks different now shows that mesh from afar too, in place of those
// that the user has left alone.
static void reuse_nearest_mesh(const writer *work, const trw_twin_item *lod)
{
    trw_reader bytes = trw_twin_load(work->task, lod);
    trw_twin_ids ids = trw_twin_read_lod(&bytes);
    if (!trw_ok(work->task) || ids.count == 0 ||
        trw_map_get(&work->new_looks, trw_twin_id_at(ids, 0)) == TRW_ABSENT) {
        trw_clear_failure(work->task); // a broken LOD shows nothing
        return;
    }
    trw_buffer *new = trw_twin_bytes_of(work->draft, lod);
    size_t ids_at = bytes.position - ids.count * sizeof(uint32_t);
    for (size_t i = 1; new &&i < ids.count; i++) {
        if (trw_map_get(&work->new_looks, trw_twin_id_at(ids, i)) == TRW_ABSENT)
            trw_patch_u32(new, ids_at + i * sizeof(uint32_t), trw_twin_id_at(ids, 0));
    }
}

bool trw_twin_write_meshes(trw_twin_draft *draft, const trw_twin_materials *materials,
                           const uint8_t *joint_numbers, trw_twin_own_meshes *own)
{
    trw_task *task = draft->task;
    const trw_model_edit *model = &draft->edit->model;
    const trw_mesh *meshes = model->old.meshes.items;
    writer work = {task, draft, materials, joint_numbers, .own = own};
    for (size_t i = 0; i < model->changes.count; i++) {
        const trw_model_change *change = &model->changes.items[i];
        const trw_placement *placement = change->placement;
        if (change->what == TRW_MESH_CHANGE && !write_edited(&work, change))
            return trw_prefix_failure(task, "the mesh \"%s\"", meshes[change->index].name);
        if (placement && placement->own_mesh &&
            !add_own_mesh(&work, model->old.objects.items[placement->source].mesh,
                          placement->own_mesh, placement->has_new_faces))
            return trw_prefix_failure(task, "the object \"%s\"",
                                      trw_object_name(&model->edited, change->edited_index));
    }
    for (uint32_t i = 0; i < model->old.meshes.count; i++) {
        if (!write_if_affected(&work, i))
            return trw_prefix_failure(task, "the mesh \"%s\"", meshes[i].name);
    }
    for (size_t i = 0; work.new_looks.count && i < draft->chunk->items.count && trw_ok(task); i++) {
        if (draft->chunk->items.items[i].kind == TRW_TWIN_LOD)
            reuse_nearest_mesh(&work, &draft->chunk->items.items[i]);
    }
    note_meshes_of_same_item(&work);
    return trw_twin_grow_boxes(draft, &work.growths);
}
