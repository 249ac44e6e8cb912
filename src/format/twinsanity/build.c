#include "format/twinsanity/build.h"

#include <inttypes.h>

#include "base/cache.h"
#include "base/text.h"
#include "format/twinsanity/geometry.h"
#include "format/twinsanity/items.h"
#include "tree/node.h"

enum { SIBLING, SHARED };

// ---- Finding items ----

void trw_twin_enter(trw_twin_build *build, const trw_twin_chunk *chunk)
{
    build->chunk = chunk;
    build->was_sought[SIBLING] = build->was_sought[SHARED] = false;
}

static const void *hold_open(trw_task *task, const void *game, uint64_t node)
{
    (void)game;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a key has room for only one pointer
    return trw_node_open(task, (const trw_node *)(uintptr_t)node);
}

// It is cached for the folder above Startup, and so outlasts the walk through its own.
const trw_file *trw_twin_open_shared(trw_task *task, const trw_node *node)
{
    static const trw_cached_kind shared_file = {.build = hold_open};
    return trw_cached(task, &shared_file, trw_node_parent(trw_node_parent(node)), (uintptr_t)node);
}

static const trw_node *find_companion(trw_task *task, const trw_twin_chunk *chunk, int which)
{
    const trw_node *node = chunk->file->node;
    if (which == SIBLING)
        return trw_find_same_stem(task, node, trw_twin_extension(chunk, !chunk->holds_scenery));
    const char *path =
        trw_format_text(task, "Startup/Default.%s", trw_twin_extension(chunk, false));
    const trw_node *shared = trw_find_nearby(task, node, path);
    return shared ? shared : trw_find_nearby(task, node, trw_base_name(path));
}

static const trw_twin_chunk *companion(trw_twin_build *build, int which)
{
    trw_task *task = build->task;
    if (build->was_sought[which] || !trw_ok(task))
        return trw_ok(task) ? build->companions[which] : NULL;
    const trw_node *node = find_companion(task, build->chunk, which);
    const trw_file *file = NULL;
    if (node && trw_node_format(task, node) == build->chunk->file->format) {
        file = which == SHARED ? trw_twin_open_shared(task, node) : trw_node_open(task, node);
        if (!trw_prefix_failure(task, "%s is left out", trw_node_name(node)))
            trw_warn_and_continue(task);
    }
    build->was_sought[which] = true;
    return build->companions[which] = file ? file->state : NULL;
}

const trw_twin_chunk *trw_twin_sibling(trw_twin_build *build)
{
    return companion(build, SIBLING);
}

const trw_twin_item *trw_twin_seek(trw_twin_build *build, const trw_twin_item *from,
                                   trw_twin_kind kind, uint32_t id)
{
    const trw_twin_item *item = trw_twin_item_in(from->chunk, kind, id);
    item = item ? item : trw_twin_item_in(build->chunk, kind, id);
    for (int which = SIBLING; which <= SHARED && !item; which++)
        item = trw_twin_item_in(companion(build, which), kind, id);
    return item;
}

static bool is_new(trw_twin_build *build, uint64_t key)
{
    size_t next = build->said.count;
    return trw_map_add(build->task, &build->said, key, next) == next;
}

const char *trw_twin_path_of(trw_twin_build *build, const trw_twin_item *item)
{
    return item->chunk == build->chunk
               ? item->path
               : trw_format_text(build->task, "%s/%s", item->chunk->file->name, item->path);
}

const trw_twin_item *trw_twin_find(trw_twin_build *build, const trw_twin_item *from,
                                   trw_twin_kind kind, uint32_t id)
{
    const trw_twin_item *item = trw_twin_seek(build, from, kind, id);
    if (item || !is_new(build, (uint64_t)kind << 32 | id))
        return item;
    const char *extension = trw_twin_extension(build->chunk, false);
    const char *advice =
        companion(build, SHARED)
            ? ""
            : trw_format_text(build->task, "; it may be in Default.%s, which --with can name",
                              extension);
    trw_warn(build->task, "%s: %s %04" PRIx32 " was not found%s", trw_twin_path_of(build, from),
             trw_twin_kind_name(kind), id, advice);
    return NULL;
}

bool trw_twin_skip_if_broken(trw_twin_build *build, const trw_twin_item *item)
{
    trw_task *task = build->task;
    if (task->status != TROWEL_BROKEN && task->status != TROWEL_UNSUPPORTED)
        return trw_ok(task);
    if (trw_twin_is_loose(item))
        return false;
    if (item->chunk == build->chunk)
        trw_prefix_failure(task, "%s", item->path);
    else
        trw_prefix_failure(task, "%s/%s", item->chunk->file->name, item->path);
    trw_report_and_continue(task);
    return false;
}

uint32_t trw_twin_make_once(trw_twin_build *build, const trw_twin_item *item,
                            uint32_t (*make)(trw_twin_build *build, const trw_twin_item *item))
{
    if (!item || !trw_ok(build->task))
        return TRW_NONE;
    size_t known = trw_map_get(&build->made, (uintptr_t)item);
    if (known != TRW_ABSENT)
        return (uint32_t)known - 1;
    uint32_t number = make(build, item);
    // One is added so that TRW_NONE is no TRW_ABSENT.
    return trw_map_set(build->task, &build->made, (uintptr_t)item, number + 1) ? number : TRW_NONE;
}

// ---- Materials ----

static uint32_t make_texture(trw_twin_build *build, const trw_twin_item *item)
{
    const trw_entry *picture = &item->chunk->file->entries.items[item->picture];
    trw_texture texture = {trw_node_name(picture->node), .picture = picture->node};
    return trw_append(build->task, &build->model->textures, texture)
               ? trw_last(build->model->textures)
               : TRW_NONE;
}

// Artists left most materials with names such as lambert1, so a repeat is told apart by its id.
static trw_material *add_material(trw_twin_build *build, const char *name, uint32_t id)
{
    if (!*name || !is_new(build, trw_hash(name, strlen(name))))
        name = trw_format_text(build->task, "%s_%08" PRIx32, *name ? name : "material", id);
    return trw_model_add_material(build->task, build->model, trw_printable(build->task, name));
}

static uint32_t make_material(trw_twin_build *build, const trw_twin_item *item)
{
    trw_reader bytes = trw_twin_load(build->task, item);
    trw_twin_material stored;
    trw_twin_read_material(&bytes, &stored);
    trw_material *material =
        trw_twin_skip_if_broken(build, item) ? add_material(build, stored.name, item->id) : NULL;
    if (!material)
        return TRW_NONE;
    trw_append(build->task, &build->material_uses,
               (trw_twin_material_use){item, item->id,
                                       trw_twin_plain_shader(&stored) == TRW_TWIN_SKIN_SHADER});
    uint32_t texture = trw_twin_translate_material(build->task, &stored, item->id, material);
    if (texture)
        material->color_texture = trw_twin_make_once(
            build, trw_twin_find(build, item, TRW_TWIN_TEXTURE, texture), make_texture);
    return trw_last(build->model->materials);
}

static uint32_t material_of(trw_twin_build *build, const trw_twin_item *from, uint32_t id)
{
    if (trw_twin_is_loose(from))
        return TRW_NONE;
    return trw_twin_make_once(build, trw_twin_find(build, from, TRW_TWIN_MATERIAL, id),
                              make_material);
}

// ---- Meshes ----

uint32_t trw_twin_add_mesh(trw_twin_build *build, trw_mesh mesh, trw_twin_origin origin)
{
    return trw_append(build->task, &build->origins, origin) &&
                   trw_append(build->task, &build->model->meshes, mesh)
               ? trw_last(build->model->meshes)
               : TRW_NONE;
}

// A skin's primitives have their materials' ids for now.
static bool read_primitives(trw_twin_build *build, const trw_twin_item *item, trw_mesh *mesh)
{
    trw_task *task = build->task;
    trw_task scratch = trw_task_begin(task);
    trw_reader bytes = trw_twin_load(&scratch, item);
    trw_twin_geometry geometry = {item->kind, .is_xbox = item->chunk->is_xbox};
    uint32_t count = trw_twin_read_geometry_header(&bytes, &geometry);
    trw_twin_part part = {0};
    for (uint32_t i = 0; i < count && trw_twin_read_part(&bytes, &geometry, i, &part); i++) {
        trw_primitive *primitive = trw_push(task, &mesh->primitives);
        if (!primitive || !trw_twin_weld(task, &geometry, &part, primitive))
            break;
        primitive->material = part.material;
    }
    mesh->morph_count = geometry.shape_count;
    trw_task_join(task, &scratch);
    return trw_twin_skip_if_broken(build, item);
}

static const char *name_of(trw_task *task, const trw_twin_item *item)
{
    if (trw_twin_is_loose(item))
        return trw_stem(task, item->chunk->file->name);
    return trw_format_text(task, "%s_%08" PRIx32, trw_extension(item->path), item->id);
}

static uint32_t make_from_geometry(trw_twin_build *build, const trw_twin_item *item)
{
    trw_mesh mesh = {.name = name_of(build->task, item)};
    if (!read_primitives(build, item, &mesh))
        return TRW_NONE;
    for (size_t i = 0; i < mesh.primitives.count; i++) {
        uint32_t *material = &mesh.primitives.items[i].material;
        *material = item->kind == TRW_TWIN_MODEL ? TRW_NONE : material_of(build, item, *material);
    }
    return trw_twin_add_mesh(build, mesh, (trw_twin_origin){.geometry = item});
}

// The first user of a model takes its mesh over. The others share its arrays.
static uint32_t make_from_user(trw_twin_build *build, const trw_twin_item *item)
{
    trw_reader bytes = trw_twin_load(build->task, item);
    trw_twin_ids materials;
    uint32_t id = trw_twin_read_mesh(&bytes, &materials);
    if (!trw_twin_skip_if_broken(build, item))
        return TRW_NONE;
    const trw_twin_item *geometry = trw_twin_find(build, item, TRW_TWIN_MODEL, id);
    uint32_t number = trw_twin_make_once(build, geometry, make_from_geometry);
    if (number != TRW_NONE && build->origins.items[number].user) {
        trw_mesh copy = build->model->meshes.items[number];
        copy.primitives.capacity = copy.primitives.count;
        copy.primitives.items = trw_copy(build->task, copy.primitives.items,
                                         copy.primitives.count * sizeof(trw_primitive));
        number = trw_twin_add_mesh(build, copy, build->origins.items[number]);
    }
    if (number == TRW_NONE)
        return TRW_NONE;
    build->origins.items[number].user = item;
    trw_mesh *mesh = &build->model->meshes.items[number];
    mesh->name = name_of(build->task, item);
    for (size_t i = 0; i < mesh->primitives.count && materials.count > 0; i++)
        mesh->primitives.items[i].material =
            material_of(build, item, trw_twin_id_at(materials, TRW_MIN(i, materials.count - 1)));
    return number;
}

uint32_t trw_twin_mesh_of(trw_twin_build *build, const trw_twin_item *item)
{
    bool is_user = item && (item->kind == TRW_TWIN_MESH || item->kind == TRW_TWIN_RIGID_MODEL);
    return trw_twin_make_once(build, item, is_user ? make_from_user : make_from_geometry);
}

// ---- Placing ----

uint32_t trw_twin_add_object(trw_twin_build *build, const char *name, uint32_t parent,
                             uint32_t mesh, trw_transform transform)
{
    if (!name)
        name = mesh == TRW_NONE ? "missing" : build->model->meshes.items[mesh].name;
    trw_object *object = trw_model_add_object(build->task, build->model, name, parent);
    if (!object)
        return TRW_NONE;
    object->mesh = mesh;
    object->transform = transform;
    return trw_last(build->model->objects);
}

void trw_twin_note_box(trw_twin_build *build, trw_twin_box box)
{
    if (box.mesh != TRW_NONE)
        trw_append(build->task, &build->boxes, box);
}

void trw_twin_note_place(trw_twin_build *build, uint32_t object, trw_twin_place place)
{
    if (trw_append(build->task, &build->places, place))
        trw_map_set(build->task, &build->place_of_object, object, trw_last(build->places));
}

const trw_twin_place *trw_twin_place_of(const trw_model *model, uint32_t object)
{
    const trw_twin_build *build = model->origin;
    size_t at = trw_map_get(&build->place_of_object, object);
    return at == TRW_ABSENT ? NULL : &build->places.items[at];
}

// Rest poses and sheared copies leave behind the meshes that they were made from.
bool trw_twin_finish(trw_twin_build *build)
{
    trw_model *model = build->model;
    bool *is_shown = trw_new(build->task, bool, model->meshes.count);
    if (!is_shown)
        return false;
    for (size_t i = 0; i < model->objects.count; i++) {
        if (model->objects.items[i].mesh != TRW_NONE)
            is_shown[model->objects.items[i].mesh] = true;
    }
    for (size_t i = 0; i < model->meshes.count; i++) {
        if (!is_shown[i])
            model->meshes.items[i].primitives.count = 0;
    }
    model->origin = trw_copy(build->task, build, sizeof *build);
    return model->origin != NULL;
}

static trw_matrix blend_of(const trw_influences *influences, const trw_matrix *matrices)
{
    trw_matrix sum = {{0}};
    float total = 0;
    for (size_t k = 0; k < TRW_INFLUENCES; k++)
        total += influences->weights[k];
    if (!(total > 0))
        return matrices[0];
    for (size_t k = 0; k < TRW_INFLUENCES; k++) {
        for (size_t i = 0; i < TRW_COUNT(sum.m); i++)
            sum.m[i] += matrices[influences->joints[k]].m[i] * (influences->weights[k] / total);
    }
    return sum;
}

trw_primitive trw_twin_bake(trw_task *task, const trw_primitive *primitive,
                            const trw_matrix *matrices)
{
    trw_primitive copy = *primitive;
    size_t size = copy.vertex_count * sizeof(trw_vec3);
    copy.influences = NULL;
    copy.morphs = NULL;
    copy.positions = trw_allocate_raw(task, size);
    copy.normals = primitive->normals ? trw_allocate_raw(task, size) : NULL;
    bool mirrors = !primitive->influences && trw_matrix_determinant(matrices) < 0;
    if (mirrors)
        copy.indices = trw_allocate_raw(task, copy.index_count * sizeof *copy.indices);
    if (!trw_ok(task))
        return (trw_primitive){.material = TRW_NONE};
    for (size_t i = 0; i < copy.vertex_count; i++) {
        trw_matrix matrix =
            primitive->influences ? blend_of(&primitive->influences[i], matrices) : *matrices;
        copy.positions[i] = trw_matrix_apply(&matrix, primitive->positions[i]);
        if (copy.normals)
            copy.normals[i] = trw_matrix_turn_normal(&matrix, primitive->normals[i]);
    }
    for (size_t i = 0; mirrors && i < copy.index_count; i++)
        copy.indices[i] = primitive->indices[i - i % 3 + 2 - i % 3];
    return copy;
}
