#include "exchange/glb_mesh_in.h"

#include <stdlib.h>
#include <string.h>

#include "asset/normalize.h"
#include "exchange/glb_material_in.h"

enum {
    MODE_POINTS,
    MODE_LINES,
    MODE_LINE_LOOP,
    MODE_LINE_STRIP,
    MODE_TRIANGLES,
    MODE_STRIP,
    MODE_FAN
};
enum { MAX_INFLUENCE_SETS = 16 };

// Arrays pass through `scratch` on their way into `all->vertices`.
typedef struct reading {
    trw_task *scratch;
    const trw_glb_file *file;
    const cJSON *attributes;
    trw_primitive *out;
    trw_glb_meshes *all;
    const uint32_t *morph_order;
} reading;

// False if there is no such attribute, too. Only a colour may lack its last number.
static bool read_attribute(const reading *part, const cJSON *attributes, const char *key,
                           size_t width, trw_glb_array *array)
{
    const cJSON *index = trw_json_get(attributes, key);
    if (!index)
        return false;
    if (trw_glb_read_array(part->scratch, part->file, index, array) &&
        (array->count != part->out->vertex_count ||
         (array->width != width &&
          (strncmp(key, "COLOR_", strlen("COLOR_")) != 0 || array->width != 3))))
        trw_set_failure(part->scratch, TROWEL_BROKEN,
                        "it is not %zu numbers for each of %zu vertices", width,
                        part->out->vertex_count);
    return trw_prefix_failure(part->scratch, "%s", key);
}

static void narrow(const trw_glb_array *array, size_t width, void *floats)
{
    float *out = floats;
    for (size_t i = 0; out && i < array->count; i++) {
        for (size_t k = 0; k < width; k++)
            *out++ = k < array->width ? (float)array->values[i * array->width + k] : 1;
    }
}

static void *read_floats(const reading *part, const char *key, size_t width, float *step)
{
    trw_task scratch = trw_task_begin(part->scratch);
    reading own = *part;
    own.scratch = &scratch;
    trw_glb_array array;
    float *floats = NULL;
    if (read_attribute(&own, part->attributes, key, width, &array)) {
        floats = trw_allocate(part->all->vertices, array.count, width * sizeof *floats);
        narrow(&array, width, floats);
        if (step)
            *step = array.step;
    }
    trw_task_join(part->scratch, &scratch);
    return floats;
}

// The UVs as the material shows its textures with them.
static trw_vec2 *read_uvs(const reading *part, uint32_t set)
{
    uint32_t material = part->out->material;
    trw_uv_mapping mapping = trw_glb_uv_mapping(
        part->scratch, material == TRW_NONE ? NULL : part->all->materials.items[material], set);
    float step = 0;
    trw_vec2 *uvs =
        read_floats(part, trw_format_text(part->scratch, "TEXCOORD_%u", mapping.set), 2, &step);
    for (size_t k = 0; k < 2; k++)
        part->out->steps.uv = fmaxf(part->out->steps.uv,
                                    step * (fabsf(mapping.rows[k].x) + fabsf(mapping.rows[k].y)));
    for (size_t i = 0; uvs && i < part->out->vertex_count; i++) {
        trw_vec3 stored = {uvs[i].x, uvs[i].y, 1};
        uvs[i] = (trw_vec2){trw_dot(mapping.rows[0], stored), trw_dot(mapping.rows[1], stored)};
    }
    return uvs;
}

// Gives whether an influence had to go.
static bool add_influence(trw_influences *vertex, double joint, float weight)
{
    size_t weakest = 0;
    for (size_t k = 1; k < TRW_INFLUENCES; k++)
        weakest = vertex->weights[k] < vertex->weights[weakest] ? k : weakest;
    bool is_full = vertex->weights[weakest] > 0;
    if (weight > vertex->weights[weakest]) {
        vertex->joints[weakest] = joint >= 0 && joint < UINT16_MAX ? (uint16_t)joint : UINT16_MAX;
        vertex->weights[weakest] = weight;
    }
    return is_full && weight > 0;
}

static void read_influences(const reading *part)
{
    trw_task *task = part->scratch;
    trw_primitive *out = part->out;
    trw_glb_array joints;
    trw_glb_array weights;
    for (unsigned set = 0; set < MAX_INFLUENCE_SETS &&
                           read_attribute(part, part->attributes,
                                          trw_format_text(task, "JOINTS_%u", set), 4, &joints) &&
                           read_attribute(part, part->attributes,
                                          trw_format_text(task, "WEIGHTS_%u", set), 4, &weights);
         set++) {
        out->steps.weight = weights.step;
        if (set == 0)
            out->influences = trw_new(part->all->vertices, trw_influences, out->vertex_count);
        for (size_t i = 0; out->influences && i < 4 * out->vertex_count; i++)
            part->all->drops_weights |=
                add_influence(&out->influences[i / 4], joints.values[i], (float)weights.values[i]);
    }
}

static void read_morphs(const reading *part, const trw_glb_list *targets)
{
    trw_primitive *out = part->out;
    if (targets->count)
        out->morphs = trw_new(part->all->vertices, trw_vec3,
                              trw_saturating_product(targets->count, out->vertex_count));
    trw_glb_array offsets;
    for (size_t i = 0; out->morphs && i < targets->count; i++) {
        if (read_attribute(part, targets->items[i], "POSITION", 3, &offsets))
            narrow(&offsets, 3, out->morphs + part->morph_order[i] * out->vertex_count);
    }
}

// Where corner `k` of triangle `t` stands in the list of indices.
static size_t corner_of(uint32_t mode, size_t t, size_t k)
{
    if (mode == MODE_STRIP)
        return t + (t % 2 && k ? 3 - k : k);
    if (mode == MODE_FAN)
        return k == 2 ? 0 : t + k + 1;
    return 3 * t + k;
}

// Strips are joined by triangles with two corners in one place.
static bool is_join(const trw_primitive *primitive, const uint32_t *corners)
{
    for (size_t k = 0; primitive->positions && k < 3; k++) {
        if (trw_same_point(primitive->positions[corners[k]],
                           primitive->positions[corners[(k + 1) % 3]]))
            return true;
    }
    return false;
}

static void read_triangles(const reading *part, const cJSON *index, uint32_t mode)
{
    trw_primitive *out = part->out;
    trw_glb_array list = {.count = out->vertex_count};
    if (index && !trw_glb_read_array(part->scratch, part->file, index, &list))
        return;
    size_t triangles = mode == MODE_TRIANGLES ? list.count / 3 : TRW_MAX(list.count, 2) - 2;
    out->indices = trw_new(part->all->vertices, uint32_t, 3 * (uint64_t)triangles);
    for (size_t i = 0; out->indices && i < 3 * triangles; i++) {
        size_t place = corner_of(mode, i / 3, i % 3);
        double vertex = list.values ? list.values[place] : (double)place;
        if (vertex < 0 || vertex >= (double)out->vertex_count) {
            trw_set_failure(part->scratch, TROWEL_BROKEN, "index %.0f is past its %zu vertices",
                            vertex, out->vertex_count);
            return;
        }
        out->indices[out->index_count++] = (uint32_t)vertex;
        if (mode == MODE_STRIP && i % 3 == 2 && is_join(out, out->indices + out->index_count - 3))
            out->index_count -= 3;
    }
}

static const cJSON *accessor_at(const reading *part, const cJSON *index)
{
    return index ? trw_glb_item(part->scratch, index, &part->file->accessors) : NULL;
}

static uint32_t count_of(const reading *part, const cJSON *index)
{
    return trw_glb_number(part->scratch, accessor_at(part, index), "count", 0);
}

static void read_colors(const reading *part)
{
    enum { GL_U8 = 5121, GL_U16 = 5123 };
    trw_primitive *out = part->out;
    const cJSON *accessor = accessor_at(part, trw_json_get(part->attributes, "COLOR_0"));
    uint32_t type = trw_glb_number(part->scratch, accessor, "componentType", 0);
    const char *shape = trw_json_get_text(accessor, "type");
    out->colors = read_floats(part, "COLOR_0", 4, &out->steps.color);
    out->may_lack_alpha |= shape && strcmp(shape, "VEC3") == 0;
    // Blender 3.4 looks the colours of face corners up by the numbers of vertices. Its importer
    // makes such colours, in bytes, and those come out in 16 bits.
    out->has_scrambled_colors =
        type == GL_U16 && trw_glb_is_made_by(part->file, "Blender I/O v3.4.");
    // From 4.2 on, it puts white bytes first if no material uses the colours.
    bool is_filler = out->colors && type == GL_U8 && trw_json_get(part->attributes, "COLOR_1");
    for (size_t i = 0; is_filler && i < out->vertex_count; i++)
        is_filler = out->colors[i].x == 1 && out->colors[i].y == 1 && out->colors[i].z == 1;
    if (is_filler)
        out->colors = read_floats(part, "COLOR_1", 4, &out->steps.color);
}

// A primitive with no positions stays empty.
static void read_primitive(const reading *part, const cJSON *json, trw_mesh *mesh)
{
    trw_task *task = part->scratch;
    trw_primitive *out = part->out;
    const cJSON *indices = trw_json_get(json, "indices");
    trw_glb_list targets = trw_glb_list_of(task, json, "targets");
    uint32_t mode = trw_glb_number(task, json, "mode", MODE_TRIANGLES);
    if (mode > MODE_FAN)
        trw_set_failure(task, TROWEL_BROKEN, "a part has a mode that glTF lacks");
    out->is_points = mode < MODE_TRIANGLES;
    out->is_lines = out->is_points && mode != MODE_POINTS;
    out->vertex_count = count_of(part, trw_json_get(part->attributes, "POSITION"));
    part->all->vertex_total += TRW_MAX(out->vertex_count, count_of(part, indices) / 6);
    if (out->vertex_count == 0 ||
        !trw_within_limit(task, TRW_LIMIT_VERTICES, part->all->vertex_total))
        return;
    if (targets.count != mesh->morph_count) {
        trw_set_failure(task, TROWEL_BROKEN, "its parts differ in their number of morph targets");
        return;
    }
    // What gltfpack is given has mostly been through Blender.
    out->may_lack_alpha = out->has_rough_normals =
        trw_glb_is_made_by(part->file, "Blender I/O") || trw_glb_is_made_by(part->file, "gltfpack");
    out->positions = read_floats(part, "POSITION", 3, &out->steps.position);
    out->normals = read_floats(part, "NORMAL", 3, NULL);
    out->tangents = read_floats(part, "TANGENT", 4, NULL);
    out->uvs[0] = read_uvs(part, 0);
    out->uvs[1] = read_uvs(part, 1);
    read_colors(part);
    read_influences(part);
    read_morphs(part, &targets);
    if (!out->is_points)
        read_triangles(part, indices, mode);
}

// A target with one of Trowel's names goes to that place, and the others fill the gaps.
static uint32_t *find_morph_order(trw_task *task, const cJSON *json, uint32_t count)
{
    trw_glb_list names = trw_glb_list_of(task, trw_json_get(json, "extras"), "targetNames");
    uint32_t *order = trw_new(task, uint32_t, count);
    bool *is_taken = trw_new(task, bool, count);
    if (!order || !is_taken)
        return NULL;
    size_t prefix = strlen(TRW_MORPH_NAME);
    for (size_t i = 0; i < count; i++) {
        const char *name = i < names.count ? cJSON_GetStringValue(names.items[i]) : NULL;
        uint64_t place = name && strncmp(name, TRW_MORPH_NAME, prefix) == 0
                             ? strtoull(name + prefix, NULL, 10)
                             : count;
        order[i] = place < count && !is_taken[place] ? (uint32_t)place : TRW_NONE;
        if (order[i] != TRW_NONE)
            is_taken[place] = true;
    }
    for (uint32_t i = 0, gap = 0; i < count; i++) {
        while (order[i] == TRW_NONE && is_taken[gap])
            gap++;
        if (order[i] == TRW_NONE)
            order[i] = gap++;
    }
    return order;
}

const uint32_t *trw_glb_read_mesh(const trw_glb_file *file, const cJSON *json, trw_glb_meshes *all,
                                  trw_mesh *mesh)
{
    trw_task *task = file->task;
    trw_glb_list primitives = trw_glb_list_of(task, json, "primitives");
    if (primitives.count)
        mesh->morph_count = trw_glb_list_of(task, primitives.items[0], "targets").count;
    const uint32_t *order = find_morph_order(task, json, mesh->morph_count);
    for (size_t i = 0; order && i < primitives.count; i++) {
        const cJSON *each = primitives.items[i];
        trw_primitive out = {
            .material = trw_glb_index(task, trw_json_get(each, "material"), &all->materials)};
        trw_task scratch = trw_task_begin(task);
        read_primitive(
            &(reading){&scratch, file, trw_json_get(each, "attributes"), &out, all, order}, each,
            mesh);
        if (!trw_ok(all->vertices))
            trw_set_failure(&scratch, all->vertices->status, "%s", all->vertices->message);
        if (!trw_task_join(task, &scratch))
            return NULL;
        if (!trw_primitive_is_empty(&out)) {
            trw_normalize_vertices(&out, mesh->morph_count);
            trw_append(task, &mesh->primitives, out);
        }
    }
    return order;
}
