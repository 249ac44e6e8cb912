#include "exchange/glb_data.h"

#include <string.h>

#include "base/json.h"

enum { ALIGNMENT = 4, HEADER_SIZE = 12, CHUNK_HEADER_SIZE = 8, MAX_TAIL_SIZE = 4 << 20 };

typedef struct trw_glb_view {
    uint64_t offset;
    uint64_t size;
    trw_gl_target target;
    bool is_shared;
} view;

trw_glb_data trw_glb_begin(trw_task *task)
{
    return (trw_glb_data){task, .json.tail.task = task, .accessors.tail.task = task,
                          .keys.tail.task = task};
}

static void add_range(trw_task *task, trw_glb_ranges *ranges, trw_bytes bytes)
{
    if (bytes.size)
        trw_append(task, ranges, (trw_range){trw_memory_source(task, bytes), 0, bytes.size});
}

// ---- Views and accessors ----

static void add_piece(trw_glb_data *data, trw_bytes bytes)
{
    static const uint8_t zeros[ALIGNMENT];
    size_t padding = -bytes.size % ALIGNMENT;
    add_range(data->task, &data->arrays, bytes);
    add_range(data->task, &data->arrays, (trw_bytes){zeros, padding});
    data->size += bytes.size + padding;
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

// Gives the array's bytes, which the caller adds to the data.
static trw_bytes put_accessor(trw_glb_data *data, trw_gl_array array)
{
    static const char *const shapes[] = {
        [1] = "SCALAR", [2] = "VEC2", [3] = "VEC3", [4] = "VEC4", [16] = "MAT4"};
    view *home = view_for(data, array.target, !array.target && array.width <= 4);
    if (!home)
        return (trw_bytes){0};

    trw_buffer *json = &data->accessors.tail;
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
    data->accessor_count++;
    return (trw_bytes){array.items, size};
}

size_t trw_glb_add_accessor(trw_glb_data *data, trw_gl_array array)
{
    const uint64_t key[] = {(uintptr_t)array.items, array.count, array.width, array.has_bounds};
    size_t index = trw_map_add(data->task, &data->accessor_of_array, trw_hash(key, sizeof key),
                               data->accessor_count);
    if (index == data->accessor_count && trw_ok(data->task))
        add_piece(data, put_accessor(data, array));
    return index;
}

size_t trw_glb_add_keys(trw_glb_data *data, trw_gl_array array)
{
    trw_bytes bytes = put_accessor(data, array);
    trw_put(&data->keys.tail, bytes.data, bytes.size);
    data->size += bytes.size;
    return data->accessor_count - 1;
}

// ---- The file ----

// The last byte stays, since it tells the JSON's writer whether a comma is due.
static void spill(trw_glb_data *data, trw_glb_stretch *stretch)
{
    trw_task *task = data->task;
    trw_buffer *tail = &stretch->tail;
    if (tail->size < MAX_TAIL_SIZE)
        return;
    data->scratch = data->scratch ? data->scratch : trw_scratch_create(task, NULL);
    const trw_source *full = trw_memory_source(task, (trw_bytes){tail->data, tail->size - 1});
    const trw_source *kept =
        full && data->scratch ? trw_scratch_add(task, data->scratch, full) : NULL;
    if (kept && trw_append(task, &stretch->spilled, (trw_range){kept, 0, kept->size})) {
        tail->data[0] = tail->data[kept->size];
        tail->size = 1;
    }
}

void trw_glb_spill(trw_glb_data *data)
{
    spill(data, &data->json);
    spill(data, &data->accessors);
    spill(data, &data->keys);
}

static void add_stretch(trw_task *task, trw_glb_ranges *ranges, const trw_glb_stretch *stretch)
{
    for (size_t i = 0; i < stretch->spilled.count; i++)
        trw_append(task, ranges, stretch->spilled.items[i]);
    add_range(task, ranges, trw_buffer_bytes(&stretch->tail));
}

static void put_views(const trw_glb_data *data, trw_buffer *json)
{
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

static const trw_source *finish_json(trw_glb_data *data)
{
    trw_buffer *end = &data->json.tail;
    if (data->accessor_count) {
        trw_json_open_array(end, "accessors");
        end = &data->accessors.tail;
        trw_json_close_array(end);
    }
    if (data->size)
        put_views(data, end);
    trw_json_close_object(end);
    trw_glb_ranges ranges = {0};
    add_stretch(data->task, &ranges, &data->json);
    add_stretch(data->task, &ranges, &data->accessors);
    return trw_ok(data->task) ? trw_join(data->task, ranges.items, ranges.count) : NULL;
}

const trw_source *trw_glb_finish(trw_glb_data *data)
{
    trw_task *task = data->task;
    const trw_source *json = finish_json(data);
    if (!json)
        return NULL;
    uint64_t json_size = trw_align_up(json->size, ALIGNMENT);
    uint64_t size = HEADER_SIZE + CHUNK_HEADER_SIZE + json_size +
                    (data->size ? CHUNK_HEADER_SIZE + data->size : 0);
    if (size > UINT32_MAX)
        trw_set_failure(task, TROWEL_UNSUPPORTED, "the model is past a GLB's 4 GiB");

    trw_buffer head = {.task = task};
    trw_put_text(&head, "glTF");
    trw_put_u32(&head, 2);
    trw_put_u32(&head, (uint32_t)size);
    trw_put_u32(&head, (uint32_t)json_size);
    trw_put_text(&head, "JSON");
    trw_buffer middle = {.task = task};
    trw_put_fill(&middle, ' ', json_size - json->size);
    if (data->size) {
        trw_put_u32(&middle, (uint32_t)data->size);
        trw_put(&middle, "BIN", 4);
    }
    trw_glb_ranges ranges = {0};
    add_range(task, &ranges, trw_buffer_bytes(&head));
    trw_append(task, &ranges, (trw_range){json, 0, json->size});
    add_range(task, &ranges, trw_buffer_bytes(&middle));
    for (size_t i = 0; i < data->arrays.count; i++)
        trw_append(task, &ranges, data->arrays.items[i]);
    add_stretch(task, &ranges, &data->keys);
    return trw_ok(task) ? trw_join(task, ranges.items, ranges.count) : NULL;
}
