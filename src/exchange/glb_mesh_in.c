#include "exchange/glb_mesh_in.h"

#include <string.h>

#include "asset/normalize.h"

enum { MODE_POINTS = 0, MODE_TRIANGLES = 4, MODE_STRIP, MODE_FAN };
enum { MAX_INFLUENCE_SETS = 16 };

// Arrays pass through `scratch` on their way into the file's task.
typedef struct reading {
    trw_task *scratch;
    const trw_glb_file *file;
    const cJSON *attributes;
    trw_primitive *out;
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
         (array->width != width && (strcmp(key, "COLOR_0") != 0 || array->width != 3))))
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

static void *read_floats(const reading *part, const char *key, size_t width)
{
    trw_glb_array array;
    if (!read_attribute(part, part->attributes, key, width, &array))
        return NULL;
    float *floats = trw_new(part->file->task, float, (uint64_t)array.count *width);
    narrow(&array, width, floats);
    return floats;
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
    bool drops_some = false;
    for (unsigned set = 0; set < MAX_INFLUENCE_SETS &&
                           read_attribute(part, part->attributes,
                                          trw_format_text(task, "JOINTS_%u", set), 4, &joints) &&
                           read_attribute(part, part->attributes,
                                          trw_format_text(task, "WEIGHTS_%u", set), 4, &weights);
         set++) {
        if (set == 0)
            out->influences = trw_new(part->file->task, trw_influences, out->vertex_count);
        for (size_t i = 0; out->influences && i < 4 * out->vertex_count; i++)
            drops_some |=
                add_influence(&out->influences[i / 4], joints.values[i], (float)weights.values[i]);
    }
    if (drops_some)
        trw_warn(task, "some vertices follow more than %d bones; the strongest are kept",
                 TRW_INFLUENCES);
}

static void read_morphs(const reading *part, const trw_glb_list *targets)
{
    trw_primitive *out = part->out;
    if (targets->count)
        out->morphs = trw_new(part->file->task, trw_vec3,
                              trw_saturating_product(targets->count, out->vertex_count));
    trw_glb_array offsets;
    for (size_t i = 0; out->morphs && i < targets->count; i++) {
        if (read_attribute(part, targets->items[i], "POSITION", 3, &offsets))
            narrow(&offsets, 3, out->morphs + i * out->vertex_count);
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

static void read_triangles(const reading *part, const cJSON *index, uint32_t mode)
{
    trw_primitive *out = part->out;
    trw_glb_array list = {.count = out->vertex_count};
    if (index && !trw_glb_read_array(part->scratch, part->file, index, &list))
        return;
    size_t triangles = mode == MODE_TRIANGLES ? list.count / 3 : TRW_MAX(list.count, 2) - 2;
    out->indices = trw_new(part->file->task, uint32_t, 3 * (uint64_t)triangles);
    for (size_t i = 0; out->indices && i < 3 * triangles; i++) {
        size_t place = corner_of(mode, i / 3, i % 3);
        double vertex = list.values ? list.values[place] : (double)place;
        if (vertex < 0 || vertex >= (double)out->vertex_count) {
            trw_set_failure(part->scratch, TROWEL_BROKEN, "index %.0f is past its %zu vertices",
                            vertex, out->vertex_count);
            return;
        }
        out->indices[out->index_count++] = (uint32_t)vertex;
    }
}

static uint32_t accessor_number(const reading *part, const cJSON *index, const char *key)
{
    uint32_t at = trw_glb_index(part->scratch, index, &part->file->accessors);
    return at == TRW_NONE ? 0
                          : trw_glb_number(part->scratch, part->file->accessors.items[at], key, 0);
}

// Blender 3.4 looks the colours of face corners up by the numbers of vertices. Its importer makes
// such colours, in bytes, and those come out in 16 bits.
static bool has_scrambled_colors(const reading *part)
{
    enum { GL_U16 = 5123 };
    const char *maker = trw_json_get_text(trw_json_get(part->file->json, "asset"), "generator");
    if (!maker || !strstr(maker, "Blender I/O v3.4.") ||
        accessor_number(part, trw_json_get(part->attributes, "COLOR_0"), "componentType") != GL_U16)
        return false;
    trw_warn(part->scratch,
             "Blender 3.4 scrambles vertex colours, so the game's are kept; to change them, use "
             "another version, or convert the attribute to Vertex and Color");
    return true;
}

// Lines, and primitives with no positions, stay empty.
static void read_primitive(const reading *part, const cJSON *json, uint64_t *vertex_total,
                           trw_mesh *mesh)
{
    trw_task *task = part->scratch;
    trw_primitive *out = part->out;
    const cJSON *indices = trw_json_get(json, "indices");
    trw_glb_list targets = trw_glb_list_of(task, json, "targets");
    uint32_t mode = trw_glb_number(task, json, "mode", MODE_TRIANGLES);
    if (mode != MODE_POINTS && (mode < MODE_TRIANGLES || mode > MODE_FAN))
        return;
    out->is_points = mode == MODE_POINTS;
    out->vertex_count = accessor_number(part, trw_json_get(part->attributes, "POSITION"), "count");
    *vertex_total += TRW_MAX(out->vertex_count, accessor_number(part, indices, "count") / 6);
    if (out->vertex_count == 0 || !trw_within_limit(task, TRW_LIMIT_VERTICES, *vertex_total))
        return;
    if (mesh->primitives.count && targets.count != mesh->morph_count)
        trw_set_failure(task, TROWEL_BROKEN, "its parts differ in their number of morph targets");
    mesh->morph_count = targets.count;
    out->positions = read_floats(part, "POSITION", 3);
    out->normals = read_floats(part, "NORMAL", 3);
    out->tangents = read_floats(part, "TANGENT", 4);
    out->uvs[0] = read_floats(part, "TEXCOORD_0", 2);
    out->uvs[1] = read_floats(part, "TEXCOORD_1", 2);
    out->colors = has_scrambled_colors(part) ? NULL : read_floats(part, "COLOR_0", 4);
    read_influences(part);
    read_morphs(part, &targets);
    if (!out->is_points)
        read_triangles(part, indices, mode);
}

bool trw_glb_read_primitives(const trw_glb_file *file, const cJSON *json,
                             const trw_glb_list *materials, uint64_t *vertex_total, trw_mesh *mesh)
{
    trw_task *task = file->task;
    trw_glb_list primitives = trw_glb_list_of(task, json, "primitives");
    for (size_t i = 0; i < primitives.count; i++) {
        const cJSON *each = primitives.items[i];
        trw_primitive out = {.material =
                                 trw_glb_index(task, trw_json_get(each, "material"), materials)};
        trw_task scratch = trw_task_begin(task);
        read_primitive(&(reading){&scratch, file, trw_json_get(each, "attributes"), &out}, each,
                       vertex_total, mesh);
        if (!trw_task_join(task, &scratch))
            return false;
        if (!trw_primitive_is_empty(&out)) {
            trw_mend_vertices(&out, mesh->morph_count);
            trw_append(task, &mesh->primitives, out);
        }
    }
    return trw_ok(task);
}
