#include "exchange/glb_data.h"

#include <string.h>

#include "base/json.h"

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "arrays are copied into a GLB as they lie in memory, which must be little-endian"
#endif

enum { ALIGNMENT = 4, HEADER_SIZE = 12, CHUNK_HEADER_SIZE = 8 };

typedef struct trw_glb_view {
    uint64_t offset;
    uint64_t size;
    trw_gl_target target;
    bool is_shared;
} view;

static void add_piece(trw_glb_data *data, trw_bytes bytes)
{
    trw_append(data->task, &data->pieces, bytes);
    data->size += trw_align_up(bytes.size, ALIGNMENT);
}

size_t trw_glb_add_view(trw_glb_data *data, trw_bytes bytes)
{
    trw_append(data->task, &data->views, (view){.offset = data->size, .size = bytes.size});
    add_piece(data, bytes);
    return data->views.count - 1;
}

// Animations are thousands of short arrays, so those that need no view of their own share one.
static view *view_for(trw_glb_data *data, trw_gl_target target, bool may_share)
{
    view *last = data->views.count ? &data->views.items[data->views.count - 1] : NULL;
    if (may_share && last && last->is_shared)
        return last;
    view *added = trw_push(data->task, &data->views);
    if (added)
        *added = (view){.offset = data->size, .target = target, .is_shared = may_share};
    return added;
}

static void put_bounds(trw_buffer *json, const trw_gl_array *array)
{
    const float *values = array->items;
    float least[3];
    float most[3];
    memcpy(least, values, array->width * sizeof *values);
    memcpy(most, values, array->width * sizeof *values);
    for (size_t i = 0; i < array->count; i++, values += array->width) {
        for (size_t k = 0; k < array->width; k++) {
            least[k] = TRW_MIN(least[k], values[k]);
            most[k] = TRW_MAX(most[k], values[k]);
        }
    }
    trw_json_floats(json, "min", least, array->width);
    trw_json_floats(json, "max", most, array->width);
}

size_t trw_glb_add_accessor(trw_glb_data *data, trw_gl_array array)
{
    static const char *const shapes[] = {
        [1] = "SCALAR", [2] = "VEC2", [3] = "VEC3", [4] = "VEC4", [16] = "MAT4"};
    const uint64_t key[] = {(uintptr_t)array.items, array.count, array.width, array.has_bounds};
    size_t index = trw_map_add(data->task, &data->accessor_of_array, trw_hash(key, sizeof key),
                               data->accessor_count);
    if (index != data->accessor_count || !trw_ok(data->task))
        return index;
    view *home = view_for(data, array.target, !array.target && array.width <= 4);
    if (!home)
        return index;

    trw_buffer *json = &data->accessors;
    json->task = data->task;
    trw_json_open_object(json, NULL);
    trw_json_integer(json, "bufferView", data->views.count - 1);
    if (home->size)
        trw_json_integer(json, "byteOffset", home->size);
    trw_json_integer(json, "componentType", array.type);
    trw_json_integer(json, "count", array.count);
    trw_json_text(json, "type", shapes[array.width]);
    if (array.has_bounds)
        put_bounds(json, &array);
    trw_json_close_object(json);

    size_t size = array.count * array.width * (array.type == TRW_GL_U16 ? 2 : 4);
    home->size += size;
    add_piece(data, (trw_bytes){array.items, size});
    return data->accessor_count++;
}

static void put_tables(const trw_glb_data *data, trw_buffer *json)
{
    if (data->accessor_count) {
        trw_json_open_array(json, "accessors");
        trw_put(json, data->accessors.data, data->accessors.size);
        trw_json_close_array(json);
    }
    trw_json_open_array(json, "bufferViews");
    for (size_t i = 0; i < data->views.count; i++) {
        const view *each = &data->views.items[i];
        trw_json_open_object(json, NULL);
        trw_json_integer(json, "buffer", 0);
        trw_json_integer(json, "byteOffset", each->offset);
        trw_json_integer(json, "byteLength", each->size);
        if (each->target)
            trw_json_integer(json, "target", each->target);
        trw_json_close_object(json);
    }
    trw_json_close_array(json);
    trw_json_open_array(json, "buffers");
    trw_json_open_object(json, NULL);
    trw_json_integer(json, "byteLength", data->size);
    trw_json_close_object(json);
    trw_json_close_array(json);
}

bool trw_glb_finish(trw_glb_data *data, trw_buffer *json, trw_bytes *glb)
{
    if (data->size)
        put_tables(data, json);
    trw_json_close_object(json);
    trw_put_fill(json, ' ', trw_align_up(json->size, ALIGNMENT) - json->size);
    uint64_t size = HEADER_SIZE + CHUNK_HEADER_SIZE + json->size +
                    (data->size ? CHUNK_HEADER_SIZE + data->size : 0);
    if (size > UINT32_MAX)
        return trw_fail(data->task, TROWEL_UNSUPPORTED, "the model is past a GLB's 4 GiB");

    trw_buffer out = {data->task, trw_allocate_raw(data->task, size), .capacity = (size_t)size};
    trw_put_text(&out, "glTF");
    trw_put_u32(&out, 2);
    trw_put_u32(&out, (uint32_t)size);
    trw_put_u32(&out, (uint32_t)json->size);
    trw_put_text(&out, "JSON");
    trw_put(&out, json->data, json->size);
    if (data->size) {
        trw_put_u32(&out, (uint32_t)data->size);
        trw_put(&out, "BIN", 4);
    }
    for (size_t i = 0; i < data->pieces.count; i++) {
        trw_put(&out, data->pieces.items[i].data, data->pieces.items[i].size);
        trw_put_padding(&out, ALIGNMENT);
    }
    *glb = trw_buffer_bytes(&out);
    return trw_ok(data->task);
}
