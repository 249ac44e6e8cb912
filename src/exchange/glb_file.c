#include "exchange/glb_file.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/reader.h"
#include "base/text.h"
#include "exchange/buffered_source.h"
#include "exchange/gltf_uri.h"

enum { HEADER_SIZE = 12, CHUNK_HEADER_SIZE = 8 };
enum { GL_S8 = 5120, GL_U8, GL_S16, GL_U16, GL_U32 = 5125, GL_FLOAT };

// ---- JSON ----

trw_glb_list trw_glb_list_of(trw_task *task, const cJSON *object, const char *key)
{
    const cJSON *array = trw_json_get(object, key);
    trw_glb_list list = {.name = key};
    if (!cJSON_IsArray(array))
        return list;
    list.items = trw_new(task, const cJSON *, (size_t)cJSON_GetArraySize(array));
    for (const cJSON *each = array->child; each && list.items; each = each->next)
        list.items[list.count++] = each;
    return list;
}

static bool is_whole_below(const cJSON *value, double limit)
{
    double number = cJSON_GetNumberValue(value);
    return number >= 0 && number < limit && number == floor(number);
}

uint32_t trw_glb_index(trw_task *task, const cJSON *value, const trw_glb_list *list)
{
    if (value && !is_whole_below(value, list->count))
        trw_set_failure(task, TROWEL_BROKEN, "an index leads to none of the %" PRIu32 " \"%s\"",
                        list->count, list->name);
    return value && trw_ok(task) ? (uint32_t)value->valuedouble : UINT32_MAX;
}

uint32_t trw_glb_number(trw_task *task, const cJSON *object, const char *key, uint32_t otherwise)
{
    const cJSON *value = trw_json_get(object, key);
    if (!value)
        return otherwise;
    if (is_whole_below(value, UINT32_MAX))
        return (uint32_t)value->valuedouble;
    trw_set_failure(task, TROWEL_BROKEN, "\"%s\" is not a whole number in range", key);
    return 0;
}

const cJSON *trw_glb_item(trw_task *task, const cJSON *value, const trw_long_array *array)
{
    uint32_t index =
        trw_glb_index(task, value, &(trw_glb_list){array->key, NULL, trw_long_array_count(array)});
    if (index != UINT32_MAX)
        return trw_long_array_item(task, array, index);
    trw_set_failure(task, TROWEL_BROKEN, "an index into \"%s\" is missing", array->key);
    return NULL;
}

const char *trw_glb_name(const cJSON *object)
{
    const char *name = trw_json_get_text(object, "name");
    return name ? name : "";
}

const char *trw_glb_extras(trw_task *task, const cJSON *object)
{
    const cJSON *extras = trw_json_get(object, "extras");
    return cJSON_IsObject(extras) ? trw_json_compact(task, extras) : NULL;
}

const cJSON *trw_glb_extension(const cJSON *object, const char *name)
{
    return trw_json_get(trw_json_get(object, "extensions"), name);
}

bool trw_glb_read_floats(trw_task *task, const cJSON *object, const char *key, void *floats,
                         size_t count)
{
    const cJSON *array = trw_json_get(object, key);
    if (!array)
        return false;
    const cJSON *each = count == 1 ? array : array->child;
    for (size_t i = 0; i < count; i++, each = each->next) {
        if (!each || !(fabs(cJSON_GetNumberValue(each)) <= FLT_MAX))
            return trw_fail(task, TROWEL_BROKEN, "the %s of \"%s\" is not %zu numbers", key,
                            trw_glb_name(object), count);
        ((float *)floats)[i] = (float)each->valuedouble;
    }
    return true;
}

bool trw_glb_is_made_by(const trw_glb_file *file, const char *generator)
{
    const char *name = trw_json_get_text(trw_json_get(file->json, "asset"), "generator");
    return name && strstr(name, generator);
}

// ---- Chunks and buffers ----

const trw_source *trw_glb_open_uri(const trw_glb_file *file, const char *uri)
{
    trw_task *task = file->task;
    if (strncmp(uri, "data:", strlen("data:")) == 0)
        return trw_memory_source(task, trw_decode_data_uri(task, uri));
    const trw_gltf_input *input = file->input;
    const char *path = trw_decode_uri_path(task, uri);
    const trw_source *source =
        input->open_beside ? input->open_beside(task, input->context, path) : NULL;
    if (!source)
        trw_set_failure(task, TROWEL_REFUSED,
                        "some of its data lies outside the file, in \"%s\", which is not beside "
                        "it; put that there, or export as glTF Binary (.glb)",
                        path);
    return source;
}

// Moves *offset past it. NULL on failure.
static const trw_source *read_chunk(trw_task *task, const trw_source *glb, uint64_t *offset,
                                    const char *magic)
{
    trw_reader header = trw_reader_load(task, glb, *offset, CHUNK_HEADER_SIZE, "chunk");
    uint32_t size = trw_read_u32(&header, "chunk size");
    trw_read_magic(&header, magic, 4);
    *offset += CHUNK_HEADER_SIZE + (uint64_t)size;
    return trw_require(&header, *offset <= glb->size, "the chunk runs past the end of the file")
               ? trw_slice(task, glb, *offset - size, size)
               : NULL;
}

// Gives the JSON, or NULL.
static const trw_source *read_chunks(trw_task *task, const trw_source *bytes,
                                     const trw_source **binary)
{
    trw_reader head = trw_reader_load(task, bytes, 0, TRW_MIN(bytes->size, HEADER_SIZE), "header");
    if (head.size < 4 || memcmp(head.data, "glTF", 4) != 0) {
        if (head.size && memchr(head.data, '{', head.size))
            return bytes;
        trw_set_failure(task, TROWEL_BROKEN, "this is not a GLB; export it as glTF Binary (.glb)");
        return NULL;
    }
    trw_read_magic(&head, "glTF", 4);
    trw_require(&head, trw_read_u32(&head, "version") == 2, "only glTF 2 can be read");
    uint32_t size = trw_read_u32(&head, "length");
    trw_require(&head, size <= bytes->size,
                "the file has only %" PRIu64 " bytes; it may be cut short", bytes->size);
    uint64_t offset = HEADER_SIZE;
    const trw_source *json = read_chunk(task, bytes, &offset, "JSON");
    if (json && offset < size)
        *binary = read_chunk(task, bytes, &offset, "BIN");
    return json;
}

static bool check_extensions(const trw_glb_file *file)
{
    // WebP is refused later, with the names of the images.
    static const char known[] = "KHR_mesh_quantization KHR_texture_transform KHR_materials_unlit "
                                "KHR_lights_punctual EXT_mesh_gpu_instancing EXT_texture_webp";
    trw_glb_list required = trw_glb_list_of(file->task, file->json, "extensionsRequired");
    for (size_t i = 0; i < required.count; i++) {
        const char *name = cJSON_GetStringValue(required.items[i]);
        if (name && strstr(name, "_compression"))
            return trw_fail(file->task, TROWEL_UNSUPPORTED,
                            "its meshes are compressed (%s); export it with compression off", name);
        if (name && !trw_is_listed(name, known))
            return trw_fail(
                file->task, TROWEL_UNSUPPORTED,
                "it needs the extension %s, which Trowel cannot read; export it without that",
                name);
    }
    return trw_ok(file->task);
}

bool trw_glb_open(trw_task *task, const trw_gltf_input *input, trw_glb_file *file)
{
    const trw_source *binary = NULL;
    const trw_source *bytes = trw_buffered_source(task, input->bytes);
    const trw_source *text = bytes ? read_chunks(task, bytes, &binary) : NULL;
    trw_long_array arrays[] = {{.key = "accessors"}, {.key = "bufferViews"}, {.key = "animations"}};
    const cJSON *json = text ? trw_json_outline(task, text, arrays, TRW_COUNT(arrays)) : NULL;
    if (!json)
        return false;
    *file = (trw_glb_file){task, input, json, .accessors = arrays[0], arrays[1], arrays[2]};
    file->buffers = trw_glb_list_of(task, file->json, "buffers");
    file->data = trw_new(task, const trw_source *, file->buffers.count);
    check_extensions(file);
    for (size_t i = 0; file->data && i < file->buffers.count && trw_ok(task); i++) {
        const char *uri = trw_json_get_text(file->buffers.items[i], "uri");
        file->data[i] = uri ? trw_buffered_source(task, trw_glb_open_uri(file, uri)) : binary;
        file->data_size = TRW_MAX(file->data_size, file->data[i] ? file->data[i]->size : 0);
    }
    return trw_ok(task);
}

// NULL on failure.
static const trw_source *source_of_view(trw_task *task, const trw_glb_file *file, const cJSON *view)
{
    uint32_t buffer = trw_glb_index(task, trw_json_get(view, "buffer"), &file->buffers);
    const trw_source *data = buffer == UINT32_MAX ? NULL : file->data[buffer];
    uint32_t offset = trw_glb_number(task, view, "byteOffset", 0);
    uint32_t size = trw_glb_number(task, view, "byteLength", 0);
    if (data && trw_fits(offset, size, data->size))
        return trw_slice(task, data, offset, size);
    trw_set_failure(task, TROWEL_BROKEN, "a buffer view runs past the %" PRIu64 " bytes of data",
                    data ? data->size : 0);
    return NULL;
}

const trw_source *trw_glb_view(const trw_glb_file *file, const cJSON *value)
{
    return source_of_view(file->task, file, trw_glb_item(file->task, value, &file->views));
}

// ---- Accessors ----

typedef struct layout {
    uint32_t type;
    bool is_normalized;
} layout;

static size_t size_of(uint32_t type)
{
    if (type == GL_S8 || type == GL_U8)
        return 1;
    if (type == GL_S16 || type == GL_U16)
        return 2;
    return type == GL_U32 || type == GL_FLOAT ? 4 : 0;
}

static size_t width_of(const char *shape)
{
    static const char *const shapes[] = {
        [1] = "SCALAR", [2] = "VEC2", [3] = "VEC3", [4] = "VEC4", [16] = "MAT4"};
    for (size_t width = 0; shape && width < TRW_COUNT(shapes); width++) {
        if (shapes[width] && strcmp(shapes[width], shape) == 0)
            return width;
    }
    return 0;
}

static double number_at(const uint8_t *at, layout numbers)
{
    switch (numbers.type) {
    case GL_S8:
        return numbers.is_normalized ? fmax((int8_t)*at / 127.0, -1) : (int8_t)*at;
    case GL_U8:
        return numbers.is_normalized ? *at / 255.0 : *at;
    case GL_S16:
        return numbers.is_normalized ? fmax((int16_t)trw_le16(at) / 32767.0, -1)
                                     : (int16_t)trw_le16(at);
    case GL_U16:
        return numbers.is_normalized ? trw_le16(at) / 65535.0 : trw_le16(at);
    case GL_U32:
        return trw_le32(at);
    default:
        return trw_float_from_bits(trw_le32(at));
    }
}

// `place` has a "bufferView" and a "byteOffset". Without the first, all the numbers are zero.
static bool read_values(trw_task *task, const trw_glb_file *file, const cJSON *place,
                        layout numbers, trw_glb_array *array)
{
    size_t size = size_of(numbers.type);
    if (size == 0 || array->width == 0)
        return trw_fail(task, TROWEL_BROKEN, "an accessor's type is not one that meshes have");
    const cJSON *index = trw_json_get(place, "bufferView");
    const cJSON *view = index ? trw_glb_item(task, index, &file->views) : NULL;
    const trw_source *source = view ? source_of_view(task, file, view) : NULL;
    uint64_t item_size = size * array->width;
    uint64_t stride = TRW_MAX(trw_glb_number(task, view, "byteStride", 0), item_size);
    uint32_t offset = trw_glb_number(task, place, "byteOffset", 0);
    uint64_t length = array->count ? (array->count - 1) * stride + item_size : 0;
    if (source && !trw_fits(offset, length, source->size))
        return trw_fail(task, TROWEL_BROKEN, "an accessor's %zu items run past its buffer view",
                        array->count);
    if (!view && array->count > file->data_size)
        return trw_fail(task, TROWEL_BROKEN, "an accessor has %zu items and no data", array->count);
    array->values = trw_new(task, double, (uint64_t)array->count * array->width);
    double *out = array->values;
    const uint8_t *bytes = source && length ? trw_source_load(task, source, offset, length) : NULL;
    for (size_t i = 0; out && bytes && i < array->count; i++) {
        for (size_t k = 0; k < array->width; k++, out++) {
            *out = number_at(bytes + i * stride + k * size, numbers);
            if (!isfinite(*out))
                return trw_fail(task, TROWEL_BROKEN, "item %zu of an accessor is not a number", i);
        }
    }
    return array->values && trw_ok(task);
}

static bool apply_sparse(trw_task *task, const trw_glb_file *file, const cJSON *sparse,
                         layout numbers, trw_glb_array *array)
{
    const cJSON *places = trw_json_get(sparse, "indices");
    layout whole = {.type = trw_glb_number(task, places, "componentType", 0)};
    trw_glb_array indices = {trw_glb_number(task, sparse, "count", 0), .width = 1};
    trw_glb_array values = {indices.count, .width = array->width};
    if (!read_values(task, file, places, whole, &indices) ||
        !read_values(task, file, trw_json_get(sparse, "values"), numbers, &values))
        return false;
    for (size_t i = 0; i < indices.count; i++) {
        if (indices.values[i] < 0 || indices.values[i] >= (double)array->count)
            return trw_fail(task, TROWEL_BROKEN, "a sparse index is past its accessor's end");
        memcpy(array->values + (size_t)indices.values[i] * array->width,
               values.values + i * array->width, array->width * sizeof(double));
    }
    return true;
}

bool trw_glb_read_array(trw_task *task, const trw_glb_file *file, const cJSON *value,
                        trw_glb_array *array)
{
    const cJSON *accessor = trw_glb_item(task, value, &file->accessors);
    const cJSON *sparse = trw_json_get(accessor, "sparse");
    layout numbers = {trw_glb_number(task, accessor, "componentType", 0),
                      cJSON_IsTrue(trw_json_get(accessor, "normalized"))};
    *array = (trw_glb_array){trw_glb_number(task, accessor, "count", 0),
                             .width = width_of(trw_json_get_text(accessor, "type"))};
    if (numbers.type != GL_FLOAT)
        array->step = (float)number_at((const uint8_t[]){1, 0, 0, 0}, numbers);
    return read_values(task, file, accessor, numbers, array) &&
           (!sparse || apply_sparse(task, file, sparse, numbers, array));
}

float *trw_glb_read_float_array(trw_task *task, const trw_glb_file *file, const cJSON *value,
                                size_t width, size_t *count)
{
    trw_task scratch = trw_task_begin(task);
    trw_glb_array array = {0};
    float *floats = NULL;
    if (trw_glb_read_array(&scratch, file, value, &array) && array.width == width)
        floats = trw_new(task, float, (uint64_t)array.count *width);
    else
        trw_set_failure(&scratch, TROWEL_BROKEN, "an accessor's items are not %zu numbers", width);
    for (size_t i = 0; floats && i < array.count * width; i++)
        floats[i] = (float)array.values[i];
    *count = floats ? array.count : 0;
    return trw_task_join(task, &scratch) ? floats : NULL;
}
