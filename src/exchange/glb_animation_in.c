#include "exchange/glb_animation_in.h"

#include <string.h>

#include "asset/normalize.h"

typedef struct animated_scene {
    trw_glb_scene scene;
    trw_model model;
} animated_scene;

typedef struct stored_animation {
    const animated_scene *whole;
    uint32_t index;
} stored_animation;

typedef struct reader {
    trw_task *task;
    const trw_glb_scene *scene;
    const trw_model *model;
    const cJSON *times_index; // of the channel before, whose times most share
    trw_channel times;
} reader;

static bool has_text(const cJSON *object, const char *key, const char *wanted)
{
    const char *text = trw_json_get_text(object, key);
    return text && strcmp(text, wanted) == 0;
}

// A cubic spline has a tangent on either side of each value. It becomes short, straight pieces.
static void follow_spline(trw_task *task, const trw_glb_array *stored, const uint32_t *order,
                          size_t width, trw_channel *channel)
{
    enum { PIECES = 32 };
    size_t count = (channel->key_count - 1) * PIECES + 1;
    float *times = trw_new(task, float, count);
    float *values = trw_allocate(task, count, width * sizeof *values);
    for (size_t i = 0; times && values && i < count; i++) {
        size_t from = i / PIECES;
        size_t to = TRW_MIN(from + 1, channel->key_count - 1);
        double t = (double)(i % PIECES) / PIECES;
        double span = (double)channel->times[to] - (double)channel->times[from];
        double share = t * t * (3 - 2 * t);
        times[i] = channel->times[from] + (float)(t * span);
        for (size_t k = 0; k < width; k++) {
            const double *a = &stored->values[3 * from * width + k];
            const double *b = &stored->values[3 * to * width + k];
            values[i * width + (order ? order[k] : k)] =
                (float)(a[width] * (1 - share) + b[width] * share +
                        span * t * (1 - t) * (a[2 * width] * (1 - t) - b[0] * t));
        }
    }
    channel->key_count = count;
    channel->times = times;
    channel->values = times ? values : NULL;
}

static bool read_keys(reader *in, const cJSON *sampler, trw_channel *channel)
{
    trw_task *task = in->task;
    size_t width = trw_channel_width(in->model, channel);
    const uint32_t *order =
        channel->property == TRW_MORPH_WEIGHTS
            ? in->scene->morph_orders[in->model->objects.items[channel->object].mesh]
            : NULL;
    size_t parts = has_text(sampler, "interpolation", "CUBICSPLINE") ? 3 : 1;
    channel->is_stepped = has_text(sampler, "interpolation", "STEP");
    const cJSON *index = trw_json_get(sampler, "input");
    if (!cJSON_Compare(index, in->times_index, true))
        in->times.times =
            trw_glb_read_float_array(task, &in->scene->file, index, 1, &in->times.key_count);
    in->times_index = index;
    channel->times = in->times.times;
    channel->key_count = in->times.key_count;
    trw_task scratch = trw_task_begin(task);
    trw_glb_array stored = {0};
    if (trw_glb_read_array(&scratch, &in->scene->file, trw_json_get(sampler, "output"), &stored) &&
        stored.count * stored.width == (uint64_t)channel->key_count * parts * width)
        channel->values = trw_allocate(task, channel->key_count, width * sizeof(float));
    else
        trw_set_failure(&scratch, TROWEL_BROKEN, "a channel lacks a value for each of its keys");
    for (size_t key = 0; channel->values && key < channel->key_count; key++) {
        for (size_t k = 0; k < width; k++)
            channel->values[key * width + (order ? order[k] : k)] =
                (float)stored.values[(key * parts + parts / 2) * width + k];
    }
    if (channel->values && parts > 1 && channel->key_count > 1)
        follow_spline(task, &stored, order, width, channel);
    if (channel->values)
        trw_normalize_channel(channel, width);
    return trw_task_join(task, &scratch) && channel->key_count > 0;
}

static void load(trw_task *task, trw_animation *animation)
{
    static const char *const paths[] = {"translation", "rotation", "scale", "weights"};
    const stored_animation *stored = animation->origin;
    const trw_glb_scene *scene = &stored->whole->scene;
    reader in = {task, scene, .model = &stored->whole->model};
    const cJSON *json = trw_long_array_item(task, &scene->file.animations, stored->index);
    trw_glb_list samplers = trw_glb_list_of(task, json, "samplers");
    trw_glb_list channels = trw_glb_list_of(task, json, "channels");
    for (size_t i = 0; i < channels.count && trw_ok(task); i++) {
        const cJSON *target = trw_json_get(channels.items[i], "target");
        uint32_t node = trw_glb_index(task, trw_json_get(target, "node"), &scene->nodes);
        uint32_t sampler =
            trw_glb_index(task, trw_json_get(channels.items[i], "sampler"), &samplers);
        trw_channel channel = {.object = node == TRW_NONE ? TRW_NONE : scene->object_of_node[node]};
        while (channel.property < TRW_MORPH_WEIGHTS &&
               !has_text(target, "path", paths[channel.property]))
            channel.property++;
        if (!has_text(target, "path", paths[channel.property]))
            trw_set_failure(task, TROWEL_REFUSED,
                            "it animates something other than objects, bones and shape keys; "
                            "delete those keys");
        else if (channel.object != TRW_NONE && sampler != TRW_NONE &&
                 trw_channel_width(in.model, &channel) > 0 &&
                 read_keys(&in, samplers.items[sampler], &channel))
            trw_append(task, &animation->channels, channel);
    }
    trw_prefix_failure(task, "animation \"%s\"", animation->name);
}

static const char *read_name(trw_task *task, const trw_long_array *animations, uint32_t index)
{
    trw_task scratch = trw_task_begin(task);
    trw_long_array lists[] = {{.key = "channels"}, {.key = "samplers"}};
    const trw_source *text = trw_long_array_text(&scratch, animations, index);
    const cJSON *json = text ? trw_json_outline(&scratch, text, lists, TRW_COUNT(lists)) : NULL;
    const char *name = trw_format_text(task, "%s", trw_glb_name(json));
    trw_task_join(task, &scratch);
    return name;
}

void trw_glb_list_animations(const trw_glb_scene *scene, trw_model *model)
{
    trw_task *task = scene->file.task;
    const animated_scene *whole = trw_copy(task, &(animated_scene){*scene, *model}, sizeof *whole);
    for (uint32_t i = 0; i < trw_long_array_count(&scene->file.animations) && trw_ok(task); i++) {
        trw_animation animation = {read_name(task, &scene->file.animations, i), .load = load};
        animation.origin = trw_copy(task, &(stored_animation){whole, i}, sizeof(stored_animation));
        trw_append(task, &model->animations, animation);
    }
}
