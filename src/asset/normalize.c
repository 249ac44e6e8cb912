#include "asset/normalize.h"

#include <string.h>

static void make_finite(void *floats, size_t count)
{
    float *values = floats;
    for (size_t i = 0; values && i < count; i++)
        values[i] = isfinite(values[i]) ? values[i] : 0;
}

void trw_clamp_to_unit(void *floats, size_t count)
{
    float *values = floats;
    for (size_t i = 0; values && i < count; i++) {
        float at_least_zero = values[i] > 0 ? values[i] : 0;
        values[i] = at_least_zero < 1 ? at_least_zero : 1;
    }
}

static trw_vec3 unit(trw_vec3 direction, trw_vec3 otherwise)
{
    bool is_unit = fabsf(trw_dot(direction, direction) - 1) < 1e-6F;
    return is_unit ? direction : trw_normalize(direction, otherwise);
}

// A normal with no direction gets that of a face that uses it.
static void normalize_normals(trw_primitive *primitive)
{
    static const trw_vec3 none = {0, 0, 0};
    trw_vec3 *normals = primitive->normals;
    bool any_is_missing = false;
    for (size_t i = 0; i < primitive->vertex_count; i++) {
        normals[i] = unit(normals[i], none);
        any_is_missing |= trw_same_point(normals[i], none);
    }
    if (!any_is_missing)
        return;
    for (size_t i = 0; i < primitive->index_count; i++) {
        if (!trw_same_point(normals[primitive->indices[i]], none))
            continue;
        const uint32_t *corners = primitive->indices + i / 3 * 3;
        const trw_vec3 *at = primitive->positions;
        trw_vec3 facing = trw_cross(trw_subtract(at[corners[1]], at[corners[0]]),
                                    trw_subtract(at[corners[2]], at[corners[0]]));
        normals[primitive->indices[i]] = trw_normalize(facing, none);
    }
    for (size_t i = 0; i < primitive->vertex_count; i++)
        normals[i] = unit(normals[i], (trw_vec3){0, 1, 0});
}

static void normalize_tangent(trw_vec4 *tangent)
{
    trw_vec3 along = unit((trw_vec3){tangent->x, tangent->y, tangent->z}, (trw_vec3){1, 0, 0});
    *tangent = (trw_vec4){along.x, along.y, along.z, tangent->w < 0 ? -1.0F : 1.0F};
}

// Each joint once, with weights that sum to 1, and joint 0 in the unused places.
static void normalize_influences(trw_influences *vertex)
{
    trw_influences merged = {0};
    size_t used = 0;
    float sum = 0;
    for (size_t i = 0; i < TRW_INFLUENCES; i++) {
        if (!(vertex->weights[i] > 1e-12F && vertex->weights[i] < 1e12F))
            continue;
        size_t place = 0;
        while (place < used && merged.joints[place] != vertex->joints[i])
            place++;
        used += place == used;
        merged.joints[place] = vertex->joints[i];
        merged.weights[place] += vertex->weights[i];
        sum += vertex->weights[i];
    }
    for (size_t i = 0; i < used; i++)
        merged.weights[i] /= sum;
    *vertex = used ? merged : (trw_influences){{vertex->joints[0]}, {1}};
}

void trw_normalize_vertices(trw_primitive *primitive, uint32_t morph_count)
{
    size_t count = primitive->vertex_count;
    make_finite(primitive->positions, 3 * count);
    make_finite(primitive->morphs, 3 * count * morph_count);
    for (size_t set = 0; set < TRW_UV_SETS; set++)
        make_finite(primitive->uvs[set], 2 * count);
    trw_clamp_to_unit(primitive->colors, 4 * count);
    if (primitive->normals)
        normalize_normals(primitive);
    else
        primitive->tangents = NULL;
    for (size_t i = 0; primitive->tangents && i < count; i++)
        normalize_tangent(&primitive->tangents[i]);
    for (size_t i = 0; primitive->influences && i < count; i++)
        normalize_influences(&primitive->influences[i]);
}

void trw_normalize_transform(trw_transform *transform)
{
    make_finite(&transform->translation, 3);
    make_finite(&transform->scale, 3);
    transform->rotation = trw_quaternion_normalize(transform->rotation);
}

void trw_normalize_matrix(trw_matrix *matrix)
{
    make_finite(matrix->m, TRW_COUNT(matrix->m));
    matrix->m[3] = matrix->m[7] = matrix->m[11] = 0;
    matrix->m[15] = 1;
}

void trw_normalize_channel(trw_channel *channel, size_t width)
{
    make_finite(channel->values, channel->key_count * width);
    for (size_t i = 0; channel->property == TRW_ROTATION && i < channel->key_count; i++) {
        trw_vec4 rotation;
        memcpy(&rotation, channel->values + 4 * i, sizeof rotation);
        rotation = trw_quaternion_normalize(rotation);
        memcpy(channel->values + 4 * i, &rotation, sizeof rotation);
    }
}
