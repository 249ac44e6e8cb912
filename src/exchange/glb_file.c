#include "exchange/glb_file.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/reader.h"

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

static const cJSON *item_at(trw_task *task, const cJSON *value, const trw_glb_list *list)
{
    uint32_t index = trw_glb_index(task, value, list);
    if (index != UINT32_MAX)
        return list->items[index];
    trw_set_failure(task, TROWEL_BROKEN, "an index into \"%s\" is missing", list->name);
    return NULL;
}

// ---- Chunks ----

static trw_bytes read_chunk(trw_reader *glb, const char *magic)
{
    uint32_t size = trw_read_u32(glb, "chunk size");
    trw_read_magic(glb, magic, 4);
    const uint8_t *data = trw_read_array(glb, size, 1, "chunk");
    return (trw_bytes){data, data ? size : 0};
}

static bool check_extensions(const trw_glb_file *file)
{
    trw_glb_list required = trw_glb_list_of(file->task, file->json, "extensionsRequired");
    for (size_t i = 0; i < required.count; i++) {
        const char *name = cJSON_GetStringValue(required.items[i]);
        if (name && strstr(name, "_compression"))
            return trw_fail(file->task, TROWEL_UNSUPPORTED,
                            "its meshes are compressed (%s); export it with compression off", name);
    }
    return trw_ok(file->task);
}

bool trw_glb_open(trw_task *task, trw_bytes bytes, trw_glb_file *file)
{
    if (bytes.size < 4 || memcmp(bytes.data, "glTF", 4) != 0)
        return trw_fail(task, TROWEL_BROKEN, "this is not a GLB; export it as glTF Binary (.glb)");
    trw_reader glb = trw_reader_of(task, bytes);
    trw_read_magic(&glb, "glTF", 4);
    trw_require(&glb, trw_read_u32(&glb, "version") == 2, "only glTF 2 can be read");
    uint32_t size = trw_read_u32(&glb, "length");
    trw_require(&glb, size <= bytes.size, "the file has only %zu bytes; it may be cut short",
                bytes.size);
    *file = (trw_glb_file){task, .json = trw_json_parse(task, read_chunk(&glb, "JSON"))};
    if (file->json && glb.position < size)
        file->binary = read_chunk(&glb, "BIN");
    file->accessors = trw_glb_list_of(task, file->json, "accessors");
    file->views = trw_glb_list_of(task, file->json, "bufferViews");
    file->buffers = trw_glb_list_of(task, file->json, "buffers");
    return check_extensions(file);
}

static trw_bytes bytes_of_view(trw_task *task, const trw_glb_file *file, const cJSON *view)
{
    const cJSON *buffer = item_at(task, trw_json_get(view, "buffer"), &file->buffers);
    uint32_t offset = trw_glb_number(task, view, "byteOffset", 0);
    uint32_t size = trw_glb_number(task, view, "byteLength", 0);
    if (trw_json_get(buffer, "uri"))
        trw_set_failure(task, TROWEL_UNSUPPORTED,
                        "its data lies outside the file; export it as glTF Binary (.glb)");
    if (!file->binary.data || !trw_fits(offset, size, file->binary.size))
        trw_set_failure(task, TROWEL_BROKEN, "a buffer view runs past the %zu bytes of data",
                        file->binary.size);
    return trw_ok(task) ? (trw_bytes){file->binary.data + offset, size} : (trw_bytes){0};
}

trw_bytes trw_glb_view(const trw_glb_file *file, const cJSON *value)
{
    return bytes_of_view(file->task, file, item_at(file->task, value, &file->views));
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
    const cJSON *view = index ? item_at(task, index, &file->views) : NULL;
    trw_bytes bytes = view ? bytes_of_view(task, file, view) : (trw_bytes){0};
    uint64_t item_size = size * array->width;
    uint64_t stride = TRW_MAX(trw_glb_number(task, view, "byteStride", 0), item_size);
    uint32_t offset = trw_glb_number(task, place, "byteOffset", 0);
    if (view && array->count &&
        !trw_fits(offset, (array->count - 1) * stride + item_size, bytes.size))
        return trw_fail(task, TROWEL_BROKEN, "an accessor's %zu items run past its buffer view",
                        array->count);
    if (!view && array->count > file->binary.size)
        return trw_fail(task, TROWEL_BROKEN, "an accessor has %zu items and no data", array->count);
    array->values = trw_new(task, double, (uint64_t)array->count * array->width);
    double *out = array->values;
    for (size_t i = 0; out && bytes.data && i < array->count; i++) {
        for (size_t k = 0; k < array->width; k++, out++) {
            *out = number_at(bytes.data + offset + i * stride + k * size, numbers);
            if (!isfinite(*out))
                return trw_fail(task, TROWEL_BROKEN, "item %zu of an accessor is not a number", i);
        }
    }
    return array->values != NULL;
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
    const cJSON *accessor = item_at(task, value, &file->accessors);
    const cJSON *sparse = trw_json_get(accessor, "sparse");
    layout numbers = {trw_glb_number(task, accessor, "componentType", 0),
                      cJSON_IsTrue(trw_json_get(accessor, "normalized"))};
    *array = (trw_glb_array){trw_glb_number(task, accessor, "count", 0),
                             .width = width_of(trw_json_get_text(accessor, "type"))};
    return read_values(task, file, accessor, numbers, array) &&
           (!sparse || apply_sparse(task, file, sparse, numbers, array));
}
