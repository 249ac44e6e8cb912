#include "exchange/glb_in.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>

#include "exchange/glb_mesh_in.h"

typedef struct reader {
    trw_task *task;
    trw_glb_file file;
    trw_model *model;
    trw_glb_list nodes, meshes, skins, materials, textures;
    uint32_t *object_of_node; // or TRW_NONE
    uint32_t *node_of_object;
} reader;

static const char *name_of(const cJSON *json)
{
    const char *name = trw_json_get_text(json, "name");
    return name ? name : "";
}

static uint32_t index_at(const reader *in, const cJSON *json, const char *key,
                         const trw_glb_list *list)
{
    return trw_glb_index(in->task, trw_json_get(json, key), list);
}

// ---- Textures, materials and meshes ----

static void read_textures(reader *in)
{
    trw_glb_list images = trw_glb_list_of(in->task, in->file.json, "images");
    for (size_t i = 0; i < in->textures.count; i++) {
        uint32_t source = index_at(in, in->textures.items[i], "source", &images);
        const cJSON *image = source == TRW_NONE ? NULL : images.items[source];
        const cJSON *view = trw_json_get(image, "bufferView");
        trw_texture texture = {.name = name_of(image)};
        if (view)
            texture.png = trw_glb_view(&in->file, view);
        trw_append(in->task, &in->model->textures, texture);
    }
}

static uint32_t texture_in(const reader *in, const cJSON *json, const char *key)
{
    return index_at(in, trw_json_get(json, key), "index", &in->textures);
}

static void read_materials(reader *in)
{
    for (size_t i = 0; i < in->materials.count; i++) {
        const cJSON *json = in->materials.items[i];
        trw_material *material = trw_model_add_material(in->task, in->model, name_of(json));
        if (!material)
            return;
        material->color_texture =
            texture_in(in, trw_json_get(json, "pbrMetallicRoughness"), "baseColorTexture");
        material->normal_texture = texture_in(in, json, "normalTexture");
        material->occlusion_texture = texture_in(in, json, "occlusionTexture");
    }
}

static void read_meshes(reader *in)
{
    uint64_t vertex_total = 0;
    for (size_t i = 0; i < in->meshes.count && trw_ok(in->task); i++) {
        trw_mesh mesh = {.name = name_of(in->meshes.items[i])};
        if (trw_glb_read_primitives(&in->file, in->meshes.items[i], &in->materials, &vertex_total,
                                    &mesh))
            trw_append(in->task, &in->model->meshes, mesh);
        trw_prefix_failure(in->task, "mesh \"%s\"", mesh.name);
    }
}

// ---- The scene ----

// Gives whether the key is there.
static bool read_numbers(reader *in, const cJSON *node, const char *key, void *floats, size_t count)
{
    const cJSON *array = trw_json_get(node, key);
    if (!array)
        return false;
    const cJSON *each = array->child;
    for (size_t i = 0; i < count; i++, each = each->next) {
        if (!each || !(fabs(cJSON_GetNumberValue(each)) <= FLT_MAX))
            return trw_fail(in->task, TROWEL_BROKEN, "the %s of \"%s\" is not %zu numbers", key,
                            name_of(node), count);
        ((float *)floats)[i] = (float)each->valuedouble;
    }
    return true;
}

static void add_object(reader *in, uint32_t node, uint32_t parent)
{
    if (node == TRW_NONE)
        return;
    const cJSON *json = in->nodes.items[node];
    if (in->object_of_node[node] != TRW_NONE)
        trw_set_failure(in->task, TROWEL_BROKEN, "node %" PRIu32 " is in the scene twice", node);
    trw_object *object =
        trw_ok(in->task) ? trw_model_add_object(in->task, in->model, name_of(json), parent) : NULL;
    if (!object)
        return;
    in->object_of_node[node] = trw_last(in->model->objects);
    in->node_of_object[trw_last(in->model->objects)] = node;
    object->mesh = index_at(in, json, "mesh", &in->meshes);
    object->skin = index_at(in, json, "skin", &in->skins);
    trw_transform *transform = &object->transform;
    read_numbers(in, json, "translation", &transform->translation, 3);
    read_numbers(in, json, "rotation", &transform->rotation, 4);
    read_numbers(in, json, "scale", &transform->scale, 3);
    transform->rotation = trw_quaternion_normalize(transform->rotation);
    trw_matrix matrix;
    if (read_numbers(in, json, "matrix", matrix.m, TRW_COUNT(matrix.m)))
        trw_matrix_split(&matrix, transform);
}

static void add_children(reader *in, const cJSON *children, uint32_t parent)
{
    for (const cJSON *each = children ? children->child : NULL; each; each = each->next)
        add_object(in, trw_glb_index(in->task, each, &in->nodes), parent);
}

// Level by level, so that parents come first and no chain is too long for the stack.
static void read_scene(reader *in)
{
    trw_glb_list scenes = trw_glb_list_of(in->task, in->file.json, "scenes");
    uint32_t chosen = index_at(in, in->file.json, "scene", &scenes);
    if (scenes.count == 0)
        trw_set_failure(in->task, TROWEL_BROKEN, "it has no scene");
    else
        add_children(in, trw_json_get(scenes.items[chosen == TRW_NONE ? 0 : chosen], "nodes"),
                     TRW_NONE);
    for (uint32_t i = 0; i < in->model->objects.count; i++)
        add_children(in, trw_json_get(in->nodes.items[in->node_of_object[i]], "children"), i);
}

static void read_inverse_binds(reader *in, const cJSON *index, trw_skin *skin)
{
    trw_task scratch = trw_task_begin(in->task);
    trw_glb_array array = {0};
    if (index && trw_glb_read_array(&scratch, &in->file, index, &array) &&
        (array.width != 16 || array.count < skin->joint_count))
        trw_set_failure(&scratch, TROWEL_BROKEN, "a skin lacks a matrix for each of its joints");
    for (size_t j = 0; j < skin->joint_count && trw_ok(&scratch); j++) {
        skin->inverse_binds[j] = trw_matrix_from(TRW_NO_TRANSFORM);
        for (size_t k = 0; array.values && k < 16; k++)
            skin->inverse_binds[j].m[k] = (float)array.values[16 * j + k];
    }
    trw_task_join(in->task, &scratch);
}

// A skin of another scene comes out with no joints.
static void read_skin(reader *in, const cJSON *json)
{
    trw_glb_list joints = trw_glb_list_of(in->task, json, "joints");
    trw_skin skin = {joints.count, trw_new(in->task, uint32_t, joints.count),
                     trw_new(in->task, trw_matrix, joints.count)};
    for (size_t j = 0; j < skin.joint_count; j++) {
        uint32_t node = trw_glb_index(in->task, joints.items[j], &in->nodes);
        if (node == TRW_NONE || in->object_of_node[node] == TRW_NONE)
            skin.joint_count = 0;
        else
            skin.joints[j] = in->object_of_node[node];
    }
    if (trw_ok(in->task))
        read_inverse_binds(in, trw_json_get(json, "inverseBindMatrices"), &skin);
    trw_append(in->task, &in->model->skins, skin);
}

bool trw_glb_read(trw_task *task, trw_bytes glb, trw_model *model)
{
    reader in = {task, .model = model};
    *model = (trw_model){0};
    if (!trw_ok(task) || !trw_glb_open(task, glb, &in.file))
        return false;
    in.nodes = trw_glb_list_of(task, in.file.json, "nodes");
    in.meshes = trw_glb_list_of(task, in.file.json, "meshes");
    in.skins = trw_glb_list_of(task, in.file.json, "skins");
    in.materials = trw_glb_list_of(task, in.file.json, "materials");
    in.textures = trw_glb_list_of(task, in.file.json, "textures");
    in.object_of_node = trw_new(task, uint32_t, in.nodes.count);
    in.node_of_object = trw_new(task, uint32_t, in.nodes.count);
    if (!in.object_of_node || !in.node_of_object)
        return false;
    memset(in.object_of_node, 0xFF, in.nodes.count * sizeof *in.object_of_node);
    read_textures(&in);
    read_materials(&in);
    read_meshes(&in);
    read_scene(&in);
    for (size_t i = 0; i < in.skins.count && trw_ok(task); i++)
        read_skin(&in, in.skins.items[i]);
    return trw_ok(task);
}
