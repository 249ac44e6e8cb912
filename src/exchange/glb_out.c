#include "exchange/glb_out.h"

#include <string.h>

#include "base/json.h"
#include "exchange/glb_animation_out.h"
#include "exchange/glb_json.h"
#include "exchange/glb_material_out.h"

enum { MODE_POINTS, MODE_LINES };

typedef struct writer {
    trw_task *task;
    const trw_model *model;
    trw_buffer *json;
    trw_glb_data data;
    uint32_t *meshes; // indices in the output, or TRW_NONE for those left out
} writer;

static uint32_t renumbered(const uint32_t *numbers, uint32_t index)
{
    return index == TRW_NONE ? TRW_NONE : numbers[index];
}

static void put_array(writer *out, const char *key, trw_gl_array array)
{
    if (array.items)
        trw_json_integer(out->json, key, trw_glb_add_accessor(&out->data, array));
}

// ---- Meshes ----

static void put_attribute(writer *out, const char *key, const void *items, size_t count,
                          size_t width)
{
    bool has_bounds = strcmp(key, "POSITION") == 0;
    put_array(out, key,
              (trw_gl_array){items, count, width, TRW_GL_FLOAT, TRW_GL_VERTICES, has_bounds});
}

static void put_influences(writer *out, const trw_influences *influences, size_t count)
{
    uint16_t(*joints)[TRW_INFLUENCES] = trw_allocate_raw(out->task, count * sizeof *joints);
    float(*weights)[TRW_INFLUENCES] = trw_allocate_raw(out->task, count * sizeof *weights);
    for (size_t i = 0; joints && weights && i < count; i++) {
        memcpy(joints[i], influences[i].joints, sizeof *joints);
        memcpy(weights[i], influences[i].weights, sizeof *weights);
    }
    put_array(out, "JOINTS_0",
              (trw_gl_array){joints, count, TRW_INFLUENCES, TRW_GL_U16, TRW_GL_VERTICES, false});
    put_attribute(out, "WEIGHTS_0", weights, count, TRW_INFLUENCES);
}

static void put_indices(writer *out, const trw_primitive *primitive)
{
    trw_gl_array array = {primitive->indices, primitive->index_count, 1, TRW_GL_U32,
                          .target = TRW_GL_INDICES};
    if (primitive->vertex_count <= UINT16_MAX) {
        uint16_t *narrow = trw_allocate_raw(out->task, array.count * sizeof *narrow);
        for (size_t i = 0; narrow && i < array.count; i++)
            narrow[i] = (uint16_t)primitive->indices[i];
        array.items = narrow;
        array.type = TRW_GL_U16;
    }
    put_array(out, "indices", array);
}

static void put_primitive(writer *out, const trw_primitive *primitive, uint32_t morph_count)
{
    trw_buffer *json = out->json;
    size_t count = primitive->vertex_count;
    trw_json_open_object(json, NULL);
    trw_json_open_object(json, "attributes");
    put_attribute(out, "POSITION", primitive->positions, count, 3);
    put_attribute(out, "NORMAL", primitive->normals, count, 3);
    put_attribute(out, "TANGENT", primitive->tangents, count, 4);
    put_attribute(out, "TEXCOORD_0", primitive->uvs[0], count, 2);
    put_attribute(out, "TEXCOORD_1", primitive->uvs[1], count, 2);
    put_attribute(out, "COLOR_0", primitive->colors, count, 4);
    if (primitive->influences)
        put_influences(out, primitive->influences, count);
    trw_json_close_object(json);

    if (primitive->is_points)
        trw_json_integer(json, "mode", primitive->is_lines ? MODE_LINES : MODE_POINTS);
    else
        put_indices(out, primitive);
    if (primitive->material != TRW_NONE)
        trw_json_integer(json, "material", primitive->material);
    size_t list = trw_glb_open_list(json, "targets");
    for (size_t i = 0; i < morph_count; i++) {
        trw_json_open_object(json, NULL);
        put_attribute(out, "POSITION", primitive->morphs + i * count, count, 3);
        trw_json_close_object(json);
    }
    trw_glb_close_list(json, list);
    trw_json_close_object(json);
}

static bool draws_something(const trw_mesh *mesh)
{
    for (size_t i = 0; i < mesh->primitives.count; i++) {
        if (!trw_primitive_is_empty(&mesh->primitives.items[i]))
            return true;
    }
    return false;
}

static void put_morph_names(writer *out, uint32_t count)
{
    trw_json_open_object(out->json, "extras");
    trw_json_open_array(out->json, "targetNames");
    for (size_t i = 0; i < count; i++)
        trw_json_text(out->json, NULL, trw_format_text(out->task, TRW_MORPH_NAME "%zu", i));
    trw_json_close_array(out->json);
    trw_json_close_object(out->json);
}

static void put_meshes(writer *out)
{
    uint32_t count = 0;
    size_t list = trw_glb_open_list(out->json, "meshes");
    for (size_t m = 0; m < out->model->meshes.count; m++) {
        const trw_mesh *mesh = &out->model->meshes.items[m];
        out->meshes[m] = draws_something(mesh) ? count++ : TRW_NONE;
        if (out->meshes[m] == TRW_NONE)
            continue;
        trw_glb_open_named(out->json, mesh->name, NULL);
        if (mesh->morph_count)
            put_morph_names(out, mesh->morph_count);
        trw_json_open_array(out->json, "primitives");
        for (size_t p = 0; p < mesh->primitives.count; p++) {
            if (!trw_primitive_is_empty(&mesh->primitives.items[p]))
                put_primitive(out, &mesh->primitives.items[p], mesh->morph_count);
        }
        trw_json_close_array(out->json);
        trw_json_close_object(out->json);
    }
    trw_glb_close_list(out->json, list);
}

// ---- The scene ----

static void put_vector(trw_buffer *json, const char *key, trw_vec3 vector, trw_vec3 usual)
{
    if (!trw_same_point(vector, usual))
        trw_json_floats(json, key, (float[]){vector.x, vector.y, vector.z}, 3);
}

static void put_transform(trw_buffer *json, trw_transform transform)
{
    trw_vec4 turn = transform.rotation;
    put_vector(json, "translation", transform.translation, TRW_NO_TRANSFORM.translation);
    if (turn.x != 0 || turn.y != 0 || turn.z != 0)
        trw_json_floats(json, "rotation", (float[]){turn.x, turn.y, turn.z, turn.w}, 4);
    put_vector(json, "scale", transform.scale, TRW_NO_TRANSFORM.scale);
}

// Objects count from 1 here, so that 0 ends a list and stands for the scene.
typedef struct family {
    uint32_t first_child;
    uint32_t next_sibling;
} family;

static void put_children(trw_buffer *json, const char *key, const family *families, size_t parent)
{
    size_t list = trw_glb_open_list(json, key);
    for (uint32_t each = families[parent].first_child; each; each = families[each].next_sibling)
        trw_json_integer(json, NULL, each - 1);
    trw_glb_close_list(json, list);
}

static void put_scene(writer *out)
{
    trw_buffer *json = out->json;
    const trw_object *objects = out->model->objects.items;
    size_t count = out->model->objects.count;
    family *families = trw_new(out->task, family, count + 2);
    if (!families)
        return;
    bool has_lower_detail = false;
    for (size_t i = 0; i < count; i++)
        has_lower_detail |= objects[i].is_lower_detail;
    families->first_child = has_lower_detail ? (uint32_t)count + 1 : 0;
    for (size_t i = count; i > 0; i--) {
        family *parent = &families[objects[i - 1].parent + 1];
        families[i].next_sibling = parent->first_child;
        parent->first_child = (uint32_t)i;
    }

    trw_json_integer(json, "scene", 0);
    trw_json_open_array(json, "scenes");
    trw_json_open_object(json, NULL);
    put_children(json, "nodes", families, 0);
    trw_json_close_object(json);
    trw_json_close_array(json);

    size_t list = trw_glb_open_list(json, "nodes");
    for (size_t i = 0; i < count; i++) {
        trw_glb_open_named(json, objects[i].name, objects[i].extras);
        put_transform(json, objects[i].transform);
        uint32_t mesh = renumbered(out->meshes, objects[i].mesh);
        if (mesh != TRW_NONE)
            trw_json_integer(json, "mesh", mesh);
        if (mesh != TRW_NONE && objects[i].skin != TRW_NONE)
            trw_json_integer(json, "skin", objects[i].skin);
        put_children(json, "children", families, i + 1);
        trw_json_close_object(json);
    }
    if (has_lower_detail) {
        trw_glb_open_named(json, TRW_GLB_ALL_LODS, NULL);
        trw_json_close_object(json);
    }
    trw_glb_close_list(json, list);
}

static void put_skins(writer *out)
{
    size_t list = trw_glb_open_list(out->json, "skins");
    for (size_t s = 0; s < out->model->skins.count; s++) {
        const trw_skin *skin = &out->model->skins.items[s];
        trw_json_open_object(out->json, NULL);
        put_array(out, "inverseBindMatrices",
                  (trw_gl_array){skin->inverse_binds, skin->joint_count, 16, .type = TRW_GL_FLOAT});
        trw_json_open_array(out->json, "joints");
        for (size_t j = 0; j < skin->joint_count; j++)
            trw_json_integer(out->json, NULL, skin->joints[j]);
        trw_json_close_array(out->json);
        trw_json_close_object(out->json);
    }
    trw_glb_close_list(out->json, list);
}

const trw_source *trw_glb_write(trw_task *task, const trw_model *model)
{
    writer out = {
        .task = task,
        .model = model,
        .data = trw_glb_begin(task),
        .meshes = trw_new(task, uint32_t, model->meshes.count),
    };
    if (!out.meshes)
        return NULL;
    out.json = &out.data.json.tail;
    trw_json_open_object(out.json, NULL);
    // No version in the generator's name, so that an upgrade leaves equal models equal.
    trw_json_raw(out.json, "asset", "{\"version\":\"2.0\",\"generator\":\"Trowel\"}");
    trw_glb_put_materials(out.json, &out.data, model);
    put_meshes(&out);
    put_scene(&out);
    put_skins(&out);
    trw_glb_put_animations(&out.data, model, out.meshes);
    return trw_glb_finish(&out.data);
}
