#include "format/renderware/vertex.h"

enum {
    UV_STEPS = 4096,
    NORMAL_STEPS = 127,
    NOT_DRAWN = 0x8000,
    BONE_BITS = 0x3FF, // of a native weight: 4 * (bone + 1)
};

_Static_assert(sizeof(trw_rw_vertex) == 72, "a vertex must have no padding");

static float float_at(const uint8_t *at, size_t number)
{
    return trw_float_from_bits(trw_le32(at + 4 * number));
}

static float short_at(const uint8_t *at, size_t number)
{
    return (int16_t)trw_le16(at + 2 * number);
}

void trw_rw_set_vector(uint8_t *at, trw_vec3 vector)
{
    trw_set_le32(at, trw_float_bits(vector.x));
    trw_set_le32(at + 4, trw_float_bits(vector.y));
    trw_set_le32(at + 8, trw_float_bits(vector.z));
}

trw_rw_vertex trw_rw_plain_vertex(const trw_rw_geometry *geometry, uint32_t number)
{
    size_t index = number;
    const trw_rw_target *target = geometry->targets.items;
    const trw_reader *night = &geometry->night_colors.body;
    trw_rw_vertex vertex = {.position = trw_rw_vector_at(target->positions + 12 * index)};
    if (target->normals)
        vertex.normal = trw_rw_vector_at(target->normals + 12 * index);
    for (size_t set = 0; set < TRW_MIN(geometry->uv_set_count, TRW_UV_SETS); set++) {
        const uint8_t *uv = geometry->uvs + 8 * (set * geometry->vertex_count + index);
        vertex.uvs[set] = (trw_vec2){float_at(uv, 0), float_at(uv, 1)};
    }
    if (geometry->colors)
        memcpy(&vertex.color, geometry->colors + 4 * index, 4);
    if (trw_fits(4 + 4 * index, 4, night->size))
        memcpy(&vertex.night_color, night->data + 4 + 4 * index, 4);
    for (size_t k = 0; geometry->skin.weights && k < TRW_INFLUENCES; k++) {
        float weight = vertex.influences.weights[k] =
            float_at(geometry->skin.weights, 4 * index + k);
        vertex.influences.joints[k] = weight > 0 ? geometry->skin.joints[4 * index + k] : 0;
    }
    return vertex;
}

// ---- Native ----

// Only the pipeline knows. For one that is not San Andreas's, the bounding sphere tells them apart.
float trw_rw_steps_of(const trw_rw_geometry *geometry, const trw_rw_piece *piece)
{
    switch (geometry->materials.items[piece->material].pipeline) {
    case 0x53F20085:
    case 0x53F20087:
    case 0x53F20089:
    case 0x53F2008B:
        return TRW_RW_VEHICLE_STEPS;
    case 0x53F20081:
    case 0x53F20083:
    case 0x53F2008F:
        return TRW_RW_BUILDING_STEPS;
    default:
        break;
    }
    const uint8_t *sphere = geometry->targets.items->sphere;
    const trw_rw_chain *chain = &piece->chain;
    for (size_t b = 0; chain->arrays->type == TRW_RW_4_SHORTS && b < chain->batches.count; b++) {
        for (size_t i = 0; i < chain->batches.items[b].count; i++) {
            trw_rw_vertex vertex;
            trw_rw_native_vertex(chain, &chain->batches.items[b], i, TRW_RW_BUILDING_STEPS,
                                 &vertex);
            if (trw_length(trw_subtract(vertex.position, trw_rw_vector_at(sphere))) >
                1.25F * float_at(sphere, 3) + 0.02F)
                return TRW_RW_VEHICLE_STEPS;
        }
    }
    return TRW_RW_BUILDING_STEPS;
}

unsigned trw_rw_native_uv_sets(const trw_rw_chain *chain)
{
    uint8_t type = chain->arrays[TRW_RW_UV].type;
    return type == TRW_RW_4_FLOATS || type == TRW_RW_4_SHORTS ? 2 : type != 0;
}

static bool has_shorts(uint8_t type)
{
    return type == TRW_RW_2_SHORTS || type == TRW_RW_4_SHORTS;
}

static void read_weights(const uint8_t *at, trw_influences *influences)
{
    for (size_t k = 0; k < TRW_INFLUENCES; k++) {
        uint32_t bits = trw_le32(at + 4 * k);
        uint32_t bone = (bits & BONE_BITS) / 4;
        float weight = bone ? trw_float_from_bits(bits & ~(uint32_t)BONE_BITS) : 0;
        influences->weights[k] = weight;
        influences->joints[k] = (uint16_t)(weight > 0 ? bone - 1 : 0);
    }
}

bool trw_rw_native_vertex(const trw_rw_chain *chain, const trw_rw_batch *batch, size_t number,
                          float steps, trw_rw_vertex *vertex)
{
    const trw_rw_array *arrays = chain->arrays;
    const uint8_t *at[TRW_RW_ATTRIBUTES];
    for (size_t i = 0; i < TRW_RW_ATTRIBUTES; i++)
        at[i] = arrays[i].type ? batch->data[i] + number * arrays[i].size : NULL;
    *vertex = (trw_rw_vertex){0};

    const uint8_t *uv = at[TRW_RW_UV];
    for (size_t set = 0; uv && set < trw_rw_native_uv_sets(chain); set++)
        vertex->uvs[set] =
            has_shorts(arrays[TRW_RW_UV].type)
                ? (trw_vec2){short_at(uv, 2 * set) / UV_STEPS, short_at(uv, 2 * set + 1) / UV_STEPS}
                : (trw_vec2){float_at(uv, 2 * set), float_at(uv, 2 * set + 1)};
    const uint8_t *color = at[TRW_RW_COLOR];
    if (color && has_shorts(arrays[TRW_RW_COLOR].type)) {
        vertex->color = (trw_color){color[0], color[2], color[4], color[6]};
        vertex->night_color = (trw_color){color[1], color[3], color[5], color[7]};
    } else if (color) {
        vertex->night_color = vertex->color = (trw_color){color[0], color[1], color[2], color[3]};
    }
    const int8_t *normal = (const int8_t *)at[TRW_RW_NORMAL];
    if (normal)
        vertex->normal =
            trw_scale((trw_vec3){normal[0], normal[1], normal[2]}, 1.0F / NORMAL_STEPS);
    if (at[TRW_RW_WEIGHTS])
        read_weights(at[TRW_RW_WEIGHTS], &vertex->influences);

    const uint8_t *place = batch->data[TRW_RW_POSITION] + number * arrays->size;
    bool is_short = has_shorts(arrays->type);
    vertex->position =
        is_short ? trw_scale((trw_vec3){short_at(place, 0), short_at(place, 1), short_at(place, 2)},
                             1 / steps)
                 : trw_rw_vector_at(place);
    return arrays->type == TRW_RW_3_FLOATS || !(trw_le16(place + (is_short ? 6 : 12)) & NOT_DRAWN);
}

static bool store_numbers(trw_task *task, const float *values, size_t count, uint8_t type,
                          float steps, const char *what, uint8_t *at)
{
    for (size_t i = 0; i < count; i++) {
        float scaled = roundf(values[i] * steps);
        if (!has_shorts(type))
            trw_set_le32(at + 4 * i, trw_float_bits(values[i]));
        else if (scaled >= INT16_MIN && scaled <= -INT16_MIN)
            trw_set_le16(at + 2 * i, (uint16_t)(int16_t)TRW_MIN(scaled, INT16_MAX));
        else
            return trw_fail(
                task, TROWEL_REFUSED,
                "a %s is %g, and the PlayStation 2's form of this mesh holds only -%g to %g", what,
                (double)values[i], -INT16_MIN / (double)steps, -INT16_MIN / (double)steps);
    }
    return true;
}

static uint8_t normal_byte(float value)
{
    return (uint8_t)(int8_t)roundf(fmaxf(fminf(value, 1), -1) * NORMAL_STEPS);
}

bool trw_rw_store_native(trw_task *task, trw_rw_attribute attribute, uint8_t type, float steps,
                         const trw_rw_vertex *vertex, uint8_t *at)
{
    trw_vec3 place = vertex->position;
    const trw_vec2 *uvs = vertex->uvs;
    trw_color day = vertex->color;
    trw_color night = vertex->night_color;
    switch (attribute) {
    case TRW_RW_POSITION:
        return store_numbers(task, (float[]){place.x, place.y, place.z}, 3, type, steps,
                             "vertex's coordinate", at);
    case TRW_RW_UV:
        return store_numbers(task, (float[]){uvs[0].x, uvs[0].y, uvs[1].x, uvs[1].y},
                             type >= TRW_RW_4_FLOATS ? 4 : 2, type, UV_STEPS, "UV", at);
    case TRW_RW_COLOR:
        if (has_shorts(type))
            memcpy(at,
                   (uint8_t[]){day.red, night.red, day.green, night.green, day.blue, night.blue,
                               day.alpha, night.alpha},
                   8);
        else
            memcpy(at, &day, sizeof day);
        return true;
    case TRW_RW_NORMAL:
        memcpy(at,
               (uint8_t[]){normal_byte(vertex->normal.x), normal_byte(vertex->normal.y),
                           normal_byte(vertex->normal.z)},
               3);
        return true;
    default:
        for (size_t k = 0; k < TRW_INFLUENCES; k++) {
            float weight = vertex->influences.weights[k];
            uint32_t bone = 4 * (vertex->influences.joints[k] + 1U);
            trw_set_le32(at + 4 * k,
                         weight > 0 ? (trw_float_bits(weight) & ~(uint32_t)BONE_BITS) | bone : 0);
        }
        return true;
    }
}
