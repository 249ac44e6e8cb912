#include "exchange/glb_in.h"

#include <inttypes.h>
#include <string.h>

#include "asset/normalize.h"
#include "exchange/glb_animation_in.h"
#include "exchange/glb_json.h"
#include "exchange/glb_material_in.h"
#include "exchange/glb_mesh_in.h"

typedef struct reader {
    trw_task *task;
    trw_glb_file file;
    trw_model *model;
    trw_glb_list nodes, meshes, skins;
    const uint32_t **morph_orders; // for each mesh
    uint32_t *object_of_node;      // or TRW_NONE
    uint32_t *node_of_object;
} reader;

static uint32_t index_at(const reader *in, const cJSON *json, const char *key,
                         const trw_glb_list *list)
{
    return trw_glb_index(in->task, trw_json_get(json, key), list);
}

// Gives whether a weight had to go.
static bool read_meshes(reader *in, trw_task *vertices)
{
    trw_glb_meshes all = {vertices,
                          .materials = trw_glb_list_of(in->task, in->file.json, "materials")};
    for (size_t i = 0; i < in->meshes.count && trw_ok(in->task); i++) {
        trw_mesh mesh = {.name = trw_glb_name(in->meshes.items[i])};
        in->morph_orders[i] = trw_glb_read_mesh(&in->file, in->meshes.items[i], &all, &mesh);
        trw_append(in->task, &in->model->meshes, mesh);
        trw_prefix_failure(in->task, "mesh \"%s\"", mesh.name);
    }
    return all.drops_weights;
}

// ---- The scene ----

static void add_object(reader *in, uint32_t node, uint32_t parent)
{
    if (node == TRW_NONE)
        return;
    const cJSON *json = in->nodes.items[node];
    if (in->object_of_node[node] != TRW_NONE)
        trw_set_failure(in->task, TROWEL_BROKEN, "node %" PRIu32 " is in the scene twice", node);
    // gltfpack moves each mesh into a nameless child of its object.
    const char *name = trw_glb_name(json);
    if (!*name && parent != TRW_NONE && trw_json_get(json, "mesh"))
        name = in->model->objects.items[parent].name;
    trw_object *object =
        trw_ok(in->task) ? trw_model_add_object(in->task, in->model, name, parent) : NULL;
    if (!object)
        return;
    in->object_of_node[node] = trw_last(in->model->objects);
    in->node_of_object[trw_last(in->model->objects)] = node;
    object->extras = trw_glb_extras(in->task, json);
    object->mesh = index_at(in, json, "mesh", &in->meshes);
    object->skin = index_at(in, json, "skin", &in->skins);
    trw_transform *transform = &object->transform;
    trw_glb_read_floats(in->task, json, "translation", &transform->translation, 3);
    trw_glb_read_floats(in->task, json, "rotation", &transform->rotation, 4);
    trw_glb_read_floats(in->task, json, "scale", &transform->scale, 3);
    transform->rotation = trw_quaternion_normalize(transform->rotation);
    trw_matrix matrix;
    if (trw_glb_read_floats(in->task, json, "matrix", matrix.m, TRW_COUNT(matrix.m)))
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

// Each instance becomes an object of its own, below the one that has the extension.
static void add_instances(reader *in, uint32_t parent)
{
    const cJSON *node = in->nodes.items[in->node_of_object[parent]];
    const cJSON *attributes =
        trw_json_get(trw_glb_extension(node, "EXT_mesh_gpu_instancing"), "attributes");
    if (!attributes)
        return;
    trw_object instance = in->model->objects.items[parent];
    instance.parent = parent;
    instance.transform = TRW_NO_TRANSFORM;
    in->model->objects.items[parent].mesh = TRW_NONE;
    struct {
        const char *key;
        size_t width;
        void *field;
        const float *values;
        size_t count;
    } columns[] = {{"TRANSLATION", 3, .field = &instance.transform.translation},
                   {"ROTATION", 4, .field = &instance.transform.rotation},
                   {"SCALE", 3, .field = &instance.transform.scale}};
    size_t count = 0;
    for (size_t k = 0; k < TRW_COUNT(columns); k++) {
        const cJSON *index = trw_json_get(attributes, columns[k].key);
        if (index)
            columns[k].values = trw_glb_read_float_array(in->task, &in->file, index,
                                                         columns[k].width, &columns[k].count);
        count = TRW_MAX(count, columns[k].count);
    }
    if (!trw_within_limit(in->task, TRW_LIMIT_MEMBERS, in->model->objects.count + count))
        return;
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < TRW_COUNT(columns); k++) {
            if (columns[k].values && i < columns[k].count)
                memcpy(columns[k].field, columns[k].values + i * columns[k].width,
                       columns[k].width * sizeof(float));
        }
        trw_normalize_transform(&instance.transform);
        trw_append(in->task, &in->model->objects, instance);
    }
}

// ---- Positions that are whole numbers ----

static void scale_mesh(const trw_mesh *mesh, float factor, trw_vec3 shift)
{
    for (size_t p = 0; p < mesh->primitives.count; p++) {
        trw_primitive *part = &mesh->primitives.items[p];
        part->steps.position *= factor;
        for (size_t i = 0; i < part->vertex_count; i++)
            part->positions[i] = trw_add(trw_scale(part->positions[i], factor), shift);
        for (size_t i = 0; part->morphs && i < part->vertex_count * mesh->morph_count; i++)
            part->morphs[i] = trw_scale(part->morphs[i], factor);
        trw_normalize_vertices(part, mesh->morph_count);
    }
}

// Each copy of such a mesh hangs on a nameless node that gives it back its size. That is no
// placement, so it goes into the vertices.
static void undo_quantization(const reader *in)
{
    const trw_model *model = in->model;
    trw_transform *undone = trw_new(in->task, trw_transform, model->meshes.count);
    for (size_t i = 0; undone && i < model->objects.count; i++) {
        trw_object *object = &model->objects.items[i];
        const trw_mesh *mesh = object->mesh == TRW_NONE ? NULL : &model->meshes.items[object->mesh];
        if (!mesh || !mesh->primitives.count || !(mesh->primitives.items->steps.position > 0))
            continue;
        trw_transform *own = &object->transform;
        trw_transform *done = &undone[object->mesh];
        if (done->scale.x == 0) {
            bool only_sizes = object->skin == TRW_NONE && own->rotation.w == 1 &&
                              own->scale.x > 0 && own->scale.x < 1 &&
                              !*trw_glb_name(in->nodes.items[in->node_of_object[i]]);
            *done = only_sizes ? *own : TRW_NO_TRANSFORM;
            scale_mesh(mesh, done->scale.x, done->translation);
        }
        own->scale = (trw_vec3){own->scale.x / done->scale.x, own->scale.y / done->scale.x,
                                own->scale.z / done->scale.x};
        trw_matrix rest = trw_matrix_from(*own);
        own->translation = trw_matrix_apply(&rest, trw_scale(done->translation, -1));
        trw_normalize_transform(own);
    }
}

// ---- Skins ----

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

bool trw_glb_read(trw_task *task, trw_task *vertices, const trw_gltf_input *input, trw_gltf *gltf)
{
    reader in = {task, .model = &gltf->model};
    *gltf = (trw_gltf){0};
    if (!trw_ok(task) || !trw_glb_open(task, input, &in.file))
        return false;
    in.nodes = trw_glb_list_of(task, in.file.json, "nodes");
    in.meshes = trw_glb_list_of(task, in.file.json, "meshes");
    in.skins = trw_glb_list_of(task, in.file.json, "skins");
    in.morph_orders = trw_new(task, const uint32_t *, in.meshes.count);
    in.object_of_node = trw_new(task, uint32_t, in.nodes.count);
    in.node_of_object = trw_new(task, uint32_t, in.nodes.count);
    if (!in.morph_orders || !in.object_of_node || !in.node_of_object)
        return false;
    memset(in.object_of_node, 0xFF, in.nodes.count * sizeof *in.object_of_node);
    gltf->is_bound_in_world = trw_glb_is_made_by(&in.file, "Blender I/O");
    gltf->is_optimized = trw_glb_is_made_by(&in.file, "gltfpack");
    trw_glb_read_materials(&in.file, in.model);
    gltf->drops_weights = read_meshes(&in, vertices);
    read_scene(&in);
    undo_quantization(&in);
    for (uint32_t i = 0, count = (uint32_t)in.model->objects.count; i < count; i++)
        add_instances(&in, i);
    for (size_t i = 0; i < in.skins.count && trw_ok(task); i++)
        read_skin(&in, in.skins.items[i]);
    if (trw_ok(task))
        trw_glb_list_animations(
            &(trw_glb_scene){in.file, in.nodes, in.object_of_node, in.morph_orders}, in.model);
    for (size_t i = 0; i < in.model->objects.count; i++)
        gltf->has_all_lods |= strncmp(in.model->objects.items[i].name, TRW_GLB_ALL_LODS,
                                      strlen(TRW_GLB_ALL_LODS)) == 0;
    return trw_ok(task);
}
