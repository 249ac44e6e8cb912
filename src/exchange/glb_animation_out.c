#include "exchange/glb_animation_out.h"

#include "exchange/glb_json.h"

// Most lone keys hold a bone at rest, and those come up in the first few animations.
enum { MAX_SHARED_KEYS = 1 << 16 };

typedef struct writer {
    trw_glb_data *data;
    trw_buffer *json;
    const trw_model *model;
    const uint32_t *meshes;
    trw_map lone_keys; // accessors that all animations share, by their contents

    trw_task *scratch; // for one animation
    trw_map arrays;    // its accessors, by their addresses
} writer;

static bool moves_something(const writer *out, const trw_channel *channel)
{
    return channel->property != TRW_MORPH_WEIGHTS ||
           (trw_channel_width(out->model, channel) > 0 &&
            out->meshes[out->model->objects.items[channel->object].mesh] != TRW_NONE);
}

// `use` tells apart the lone keys that must not share an accessor.
static size_t accessor_for(writer *out, trw_gl_array array, uint64_t use)
{
    bool is_lone = array.count == 1;
    uint64_t contents = is_lone ? trw_hash(array.items, array.width * sizeof(float))
                                : trw_hash_pair((uintptr_t)array.items, array.count);
    uint64_t key = trw_hash_pair(contents, is_lone ? use : 2 * array.width + array.has_bounds);
    size_t index = trw_map_get(is_lone ? &out->lone_keys : &out->arrays, key);
    if (index != TRW_ABSENT)
        return index;
    index = trw_glb_add_keys(out->data, array);
    if (!is_lone)
        trw_map_set(out->scratch, &out->arrays, key, index);
    else if (out->lone_keys.count < MAX_SHARED_KEYS)
        trw_map_set(out->data->task, &out->lone_keys, key, index);
    return index;
}

static void put_sampler(writer *out, const trw_channel *channel)
{
    size_t width = trw_channel_width(out->model, channel);
    trw_gl_array times = {channel->times, channel->key_count, 1, TRW_GL_FLOAT, .has_bounds = true};
    trw_gl_array values = {channel->values, channel->key_count, width, .type = TRW_GL_FLOAT};
    if (channel->property == TRW_MORPH_WEIGHTS)
        values = (trw_gl_array){channel->values, values.count * width, 1, .type = TRW_GL_FLOAT};
    trw_json_open_object(out->json, NULL);
    trw_json_integer(out->json, "input", accessor_for(out, times, 0));
    trw_json_integer(out->json, "output",
                     accessor_for(out, values, trw_hash_pair(channel->object, channel->property)));
    if (channel->is_stepped)
        trw_json_text(out->json, "interpolation", "STEP");
    trw_json_close_object(out->json);
}

static void put_target(trw_buffer *json, const trw_channel *channel, size_t sampler)
{
    static const char *const paths[] = {"translation", "rotation", "scale", "weights"};
    trw_json_open_object(json, NULL);
    trw_json_integer(json, "sampler", sampler);
    trw_json_open_object(json, "target");
    trw_json_integer(json, "node", channel->object);
    trw_json_text(json, "path", paths[channel->property]);
    trw_json_close_object(json);
    trw_json_close_object(json);
}

static void put_animation(writer *out, const trw_animation *animation)
{
    const trw_channel *channels = animation->channels.items;
    size_t start = out->json->size;
    size_t count = 0;
    trw_glb_open_named(out->json, animation->name, NULL);
    trw_json_open_array(out->json, "channels");
    for (size_t i = 0; i < animation->channels.count; i++) {
        if (moves_something(out, &channels[i]))
            put_target(out->json, &channels[i], count++);
    }
    trw_json_close_array(out->json);
    trw_json_open_array(out->json, "samplers");
    for (size_t i = 0; i < animation->channels.count; i++) {
        if (moves_something(out, &channels[i]))
            put_sampler(out, &channels[i]);
    }
    trw_json_close_array(out->json);
    trw_json_close_object(out->json);
    if (count == 0)
        out->json->size = start;
    else
        trw_glb_spill(out->data);
}

void trw_glb_put_animations(trw_glb_data *data, const trw_model *model, const uint32_t *meshes)
{
    writer out = {data, &data->json.tail, model, .meshes = meshes};
    size_t list = trw_glb_open_list(out.json, "animations");
    for (size_t i = 0; i < model->animations.count && trw_ok(data->task); i++) {
        trw_task scratch = trw_task_begin(data->task);
        out.scratch = &scratch;
        out.arrays = (trw_map){0};
        trw_animation animation = trw_load_animation(&scratch, &model->animations.items[i]);
        put_animation(&out, &animation);
        trw_task_join(data->task, &scratch);
    }
    trw_glb_close_list(out.json, list);
}
