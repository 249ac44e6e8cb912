#include "format/platinum/scene.h"

#include <inttypes.h>

#include "base/json.h"
#include "format/platinum/game_index.h"

enum { NORMAL_OPTION, SKIN_OPTION, MAP_OPTION }; // the letters after a shader's underscore
enum { MAX_NAMED = 32 };

// ---- Textures ----

static const trw_node *picture_in_slot(trw_scene *scene, const trw_scene_model *shown,
                                       const trw_wmb_material *material, uint32_t slot)
{
    trw_task *task = scene->task;
    for (size_t i = 0; i < material->bindings.count; i++) {
        if (material->bindings.items[i].slot != slot)
            continue;
        uint32_t id = material->bindings.items[i].texture_id;
        const trw_node *picture = trw_find_texture(task, shown->node, scene->node, id);
        size_t count = scene->missing_textures.count;
        if (!picture && trw_map_add(task, &scene->missing_ids, id, count) == count)
            trw_append(task, &scene->missing_textures, trw_format_text(task, "%08" PRIx32, id));
        return picture;
    }
    return NULL;
}

static uint32_t add_texture(trw_scene *scene, const trw_node *picture, bool is_normal_map)
{
    if (!picture)
        return TRW_NONE;
    size_t next = scene->model->textures.count;
    size_t index =
        trw_map_add(scene->task, &scene->textures, (uintptr_t)picture + is_normal_map, next);
    if (index == next)
        trw_append(scene->task, &scene->model->textures,
                   (trw_texture){trw_node_name(picture), picture, .inverts_green = is_normal_map});
    return (uint32_t)index;
}

void trw_warn_of_missing(trw_task *task, const char *what, const trw_names *names)
{
    if (names->count == 0)
        return;
    trw_buffer list = {.task = task};
    for (size_t i = 0; i < TRW_MIN(names->count, MAX_NAMED); i++)
        trw_put_format(&list, "%s%s", i ? ", " : "", names->items[i]);
    if (names->count > MAX_NAMED)
        trw_put_format(&list, " and %zu more", names->count - MAX_NAMED);
    trw_warn(task, "%zu %s%s missing (%s); name the game's folder with --with", names->count, what,
             names->count == 1 ? " is" : "s are", trw_buffer_text(&list));
}

bool trw_scene_finish(trw_scene *scene)
{
    trw_warn_of_missing(scene->task, "texture", &scene->missing_textures);
    return trw_ok(scene->task);
}

// ---- Materials ----

static bool starts_with_any(const char *text, const char *const *starts)
{
    while (*starts && strncmp(text, *starts, strlen(*starts)) != 0)
        starts++;
    return *starts != NULL;
}

// A shader is named like "ois01_xbceX". In all that are opaque, alpha is specular strength.
static trw_blend blend_of(const char *shader)
{
    static const char *const blended[] = {"har", "eye01", "gla00", "cnm10", "cnm20", NULL};
    static const char *const numbered[] = {"ois", "sis", "siv", NULL};
    if (starts_with_any(shader, blended))
        return TRW_BLEND_ALPHA;
    if (!starts_with_any(shader, numbered) || !shader[3])
        return TRW_BLEND_OPAQUE;
    if (shader[4] == '1')
        return TRW_BLEND_MASK;
    return shader[4] == '2' || shader[4] == '3' ? TRW_BLEND_ALPHA : TRW_BLEND_OPAQUE;
}

static bool has_option(const char *shader, size_t position, const char *letters)
{
    const char *options = strchr(shader, '_');
    return options && strlen(options + 1) > position && strchr(letters, options[1 + position]);
}

// Many of the characters' shaders take a mask where the others take occlusion.
static bool takes_occlusion(const char *shader)
{
    return !has_option(shader, SKIN_OPTION, "b") || has_option(shader, MAP_OPTION, "xc");
}

static const char *extras_of(trw_task *task, const trw_wmb_material *material)
{
    trw_buffer json = {.task = task};
    trw_json_open_object(&json, NULL);
    trw_json_text(&json, "shader", material->shader);
    trw_json_floats(&json, "parameters", material->parameters.items, material->parameters.count);
    trw_json_open_array(&json, "textures");
    for (size_t i = 0; i < material->bindings.count; i++) {
        const trw_wmb_binding *binding = &material->bindings.items[i];
        trw_json_open_object(&json, NULL);
        trw_json_integer(&json, "slot", binding->slot);
        trw_json_text(&json, "id", trw_format_text(task, "%08" PRIx32, binding->texture_id));
        trw_json_close_object(&json);
    }
    trw_json_close_array(&json);
    trw_json_close_object(&json);
    return trw_buffer_text(&json);
}

static uint32_t add_material(trw_scene *scene, const trw_scene_model *shown, size_t index)
{
    trw_task *task = scene->task;
    const trw_wmb_material *stored = &shown->wmb->materials.items[index];
    const char *extras = extras_of(task, stored);
    const trw_node *color = picture_in_slot(scene, shown, stored, TRW_WMB_COLOR_SLOT);
    const trw_node *normal = has_option(stored->shader, NORMAL_OPTION, "s")
                                 ? NULL
                                 : picture_in_slot(scene, shown, stored, TRW_WMB_NORMAL_SLOT);
    const trw_node *occlusion = takes_occlusion(stored->shader)
                                    ? picture_in_slot(scene, shown, stored, TRW_WMB_OCCLUSION_SLOT)
                                    : NULL;
    // A single model's materials stay apart and keep their numbers, however it is edited.
    bool is_single = shown->node == scene->node && !shown->scenery_name;
    const uint64_t contents[] = {trw_hash(extras, strlen(extras)), (uintptr_t)color,
                                 (uintptr_t)normal, (uintptr_t)occlusion, is_single ? index : 0};
    size_t next = scene->model->materials.count;
    size_t known = trw_map_add(task, &scene->materials, trw_hash(contents, sizeof contents), next);
    if (known != next)
        return (uint32_t)known;
    const char *name =
        trw_format_text(task, "material%zu_%s", is_single ? index : next, stored->shader);
    trw_material *material = trw_model_add_material(task, scene->model, name);
    if (!material)
        return TRW_NONE;
    material->extras = extras;
    material->blend = blend_of(stored->shader);
    material->color_texture = add_texture(scene, color, false);
    material->normal_texture = add_texture(scene, normal, true);
    material->occlusion_texture = add_texture(scene, occlusion, false);
    return (uint32_t)next;
}

// ---- Meshes ----

static bool add_draw(trw_scene *scene, trw_scene_model *shown, const trw_wmb_draw *draw,
                     trw_mesh *mesh)
{
    trw_task *task = scene->task;
    const trw_wmb *wmb = shown->wmb;
    const trw_wmb_batch *batch = &wmb->batches.items[draw->batch];
    // Draws may share a batch, so the file's size is no bound on their sum.
    scene->vertex_count += TRW_MAX(batch->vertex_count, batch->index_count / 6);
    trw_primitive primitive;
    if (!trw_within_limit(task, TRW_LIMIT_VERTICES, scene->vertex_count) ||
        !trw_wmb_decode_draw(task, wmb, draw, shown->with_skin, &primitive))
        return false;
    if (wmb->materials.count) {
        uint32_t *material = &shown->materials[draw->material];
        if (*material == TRW_NONE)
            *material = add_material(scene, shown, draw->material);
        primitive.material = *material;
    }
    // A vertex's alpha mixes texture layers, but glTF would take it for opacity.
    bool shows_alpha = primitive.material != TRW_NONE &&
                       scene->model->materials.items[primitive.material].blend != TRW_BLEND_OPAQUE;
    for (size_t i = 0; shows_alpha && primitive.colors && i < primitive.vertex_count; i++)
        primitive.colors[i].w = 1;
    return trw_append(task, &mesh->primitives, primitive);
}

bool trw_scene_add(trw_scene *scene, trw_scene_model *shown)
{
    trw_task *task = scene->task;
    const trw_wmb *wmb = shown->wmb;
    shown->first_mesh = (uint32_t)scene->model->meshes.count;
    shown->parts = trw_wmb_list_parts(task, wmb, task->options->all_lods, shown->scenery_name);
    shown->materials = trw_new(task, uint32_t, wmb->materials.count);
    for (size_t i = 0; shown->materials && i < wmb->materials.count; i++)
        shown->materials[i] = TRW_NONE;
    for (size_t p = 0; p < shown->parts.count && trw_ok(task); p++) {
        const trw_wmb_part *part = &shown->parts.items[p];
        trw_mesh mesh = {.name = part->name, .origin = part};
        for (size_t i = 0; i < part->draws.count && trw_ok(task); i++)
            add_draw(scene, shown, &wmb->lists[part->list].items[part->draws.items[i]], &mesh);
        trw_append(task, &scene->model->meshes, mesh);
    }
    if (!trw_ok(task)) {
        scene->model->meshes.count = shown->first_mesh;
        shown->parts.count = 0;
    }
    return trw_ok(task);
}

bool trw_scene_add_file(trw_scene *scene, trw_scene_model *shown, const trw_source *source)
{
    trw_task scratch = trw_task_begin(scene->task);
    trw_wmb wmb;
    shown->wmb = &wmb;
    bool is_added = source && trw_wmb_read(&scratch, source, &wmb) && trw_scene_add(scene, shown);
    shown->wmb = NULL;
    return trw_task_join(scene->task, &scratch) && is_added;
}

void trw_scene_show(trw_scene *scene, const trw_scene_model *shown, uint32_t parent, uint32_t skin,
                    trw_vec3 translation)
{
    for (uint32_t i = 0; i < shown->parts.count; i++) {
        trw_object *object =
            trw_model_add_object(scene->task, scene->model, shown->parts.items[i].name, parent);
        if (!object)
            return;
        object->mesh = shown->first_mesh + i;
        object->skin = skin;
        object->is_lower_detail = shown->parts.items[i].list > 0;
        object->transform.translation = translation;
    }
}

void trw_scene_place(trw_scene *scene, const trw_scene_model *shown, const char *name,
                     trw_transform transform)
{
    trw_model *model = scene->model;
    if (!trw_within_limit(scene->task, TRW_LIMIT_MEMBERS,
                          model->objects.count + shown->parts.count))
        return;
    trw_object *object = trw_model_add_object(scene->task, model, name, TRW_NONE);
    if (!object)
        return;
    object->transform = transform;
    if (shown->parts.count == 1)
        object->mesh = shown->first_mesh;
    else
        trw_scene_show(scene, shown, trw_last(model->objects), TRW_NONE, (trw_vec3){0});
}
