#include "fit/model/vertex.h"

#include "fit/model/changes.h"
#include "fit/model/points.h"

// Blender packs a normal into two angles, and a colour into sRGB bytes or 16 bits.
#define NORMAL_TOLERANCE 0.02F
#define UV_TOLERANCE 2e-6F
#define WEIGHT_TOLERANCE 1e-3F

static bool is_near_uv(trw_vec2 a, trw_vec2 b, float step)
{
    return fabsf(a.x - b.x) <= UV_TOLERANCE * (1 + fabsf(b.x)) + TRW_ROUNDING * step &&
           fabsf(a.y - b.y) <= UV_TOLERANCE * (1 + fabsf(b.y)) + TRW_ROUNDING * step;
}

// A little more than half a step of an sRGB byte, which grows with the root of the value.
static bool is_near_channel(float a, float b, float step)
{
    return fabsf(a - b) <= fmaxf(0.0002F + 0.005F * sqrtf(b), TRW_ROUNDING * step);
}

static float weight_on(const trw_influences *vertex, uint16_t joint)
{
    float sum = 0;
    for (size_t k = 0; k < TRW_INFLUENCES; k++)
        sum += vertex->joints[k] == joint ? vertex->weights[k] : 0;
    return sum;
}

static bool has_near_weights(const trw_influences *a, const trw_influences *b, float step)
{
    float most = WEIGHT_TOLERANCE + 2 * step; // one weight makes up for the rounding of the others
    for (size_t k = 0; k < TRW_INFLUENCES; k++) {
        if (fabsf(weight_on(a, a->joints[k]) - weight_on(b, a->joints[k])) > most ||
            fabsf(weight_on(a, b->joints[k]) - weight_on(b, b->joints[k])) > most)
            return false;
    }
    return true;
}

static bool diff_color(trw_flat_vertex *vertex, const trw_flat_vertex *old,
                       const trw_tolerance *tolerance)
{
    float step = tolerance->steps.color;
    trw_vec4 *new = &vertex->color;
    trw_vec4 was = old->color;
    if (tolerance->keeps_alpha || fabsf(new->w - was.w) < 0.003F)
        new->w = was.w;
    if (vertex->has_color &&
        (new->w != was.w || !is_near_channel(new->x, was.x, step) ||
         !is_near_channel(new->y, was.y, step) || !is_near_channel(new->z, was.z, step)))
        return false;
    *new = was;
    vertex->has_color = true;
    return true;
}

static bool diff_morphs(trw_flat_vertex *vertex, const trw_flat_vertex *old,
                        const trw_tolerance *tolerance)
{
    for (size_t i = 0; vertex->morphs && i < tolerance->morph_count; i++) {
        if (trw_gap(vertex->morphs[i], old->morphs[i]) > 2 * tolerance->position)
            return false;
    }
    vertex->morphs = old->morphs;
    return true;
}

unsigned trw_diff_vertex(trw_flat_vertex *vertex, const trw_flat_vertex *old,
                         const trw_tolerance *tolerance)
{
    unsigned changes = 0;
    if (trw_gap(vertex->position, old->position) <= tolerance->position)
        vertex->position = old->position;
    else
        changes |= TRW_NEW_POSITIONS;
    if (old->has_normal && vertex->has_normal) {
        if (trw_gap(vertex->normal, old->normal) <= NORMAL_TOLERANCE)
            vertex->normal = old->normal;
        else
            changes |= TRW_NEW_NORMALS;
    }
    for (size_t set = 0; set < TRW_UV_SETS; set++) {
        if (!old->has_uvs[set])
            continue;
        if (!vertex->has_uvs[set] ||
            is_near_uv(vertex->uvs[set], old->uvs[set], tolerance->steps.uv))
            vertex->uvs[set] = old->uvs[set];
        else
            changes |= TRW_NEW_UVS;
        vertex->has_uvs[set] = true;
    }
    if (old->has_color && !diff_color(vertex, old, tolerance))
        changes |= TRW_NEW_COLORS;
    if (!vertex->has_influences ||
        has_near_weights(&vertex->influences, &old->influences, tolerance->steps.weight))
        vertex->influences = old->influences;
    else
        changes |= TRW_NEW_WEIGHTS;
    if (old->morphs && !diff_morphs(vertex, old, tolerance))
        changes |= TRW_NEW_MORPHS;
    return changes;
}
