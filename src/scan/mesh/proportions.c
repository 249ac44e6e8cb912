// With the right scale s, every edge e lies across its normal n. So s is the direction in which the
// sum of (n . (s * e))^2 is least, which inverse iteration finds.

#include "scan/mesh/proportions.h"

#include <limits.h>

enum { NEARLY_FULL = 32700, ITERATIONS = 24 };

static const float DAMPING = 0.004F; // keeps an axis as it is where the normals tell nothing
static const float FLATTEST = 0.02F;

static trw_vec3 product(trw_vec3 a, trw_vec3 b)
{
    return (trw_vec3){a.x * b.x, a.y * b.y, a.z * b.z};
}

unsigned trw_ends_reached(const trw_mesh *mesh)
{
    unsigned reached = 0;
    for (size_t p = 0; p < mesh->primitives.count; p++) {
        const trw_primitive *primitive = &mesh->primitives.items[p];
        for (size_t i = 0; i < primitive->vertex_count; i++) {
            trw_vec3 at = primitive->positions[i];
            const float values[] = {at.x, -at.x, at.y, -at.y, at.z, -at.z};
            for (unsigned end = 0; end < TRW_COUNT(values); end++) {
                if (values[end] > -(float)INT16_MIN || !primitive->normals)
                    return UINT_MAX;
                reached |= values[end] >= NEARLY_FULL ? 1U << end : 0;
            }
        }
    }
    return reached;
}

static void add_edges(const trw_primitive *primitive, trw_vec3 rows[3], trw_vec3 *weights)
{
    for (size_t i = 0; i < primitive->index_count; i++) {
        uint32_t from = primitive->indices[i];
        uint32_t to = primitive->indices[i % 3 == 2 ? i - 2 : i + 1];
        trw_vec3 along = trw_normalize(
            trw_subtract(primitive->positions[to], primitive->positions[from]), (trw_vec3){0});
        trw_vec3 terms = product(along, trw_add(primitive->normals[from], primitive->normals[to]));
        rows[0] = trw_add(rows[0], trw_scale(terms, terms.x));
        rows[1] = trw_add(rows[1], trw_scale(terms, terms.y));
        rows[2] = trw_add(rows[2], trw_scale(terms, terms.z));
        *weights = trw_add(*weights, product(terms, terms));
    }
}

static void scale_normals(trw_mesh *mesh, trw_vec3 scale)
{
    for (size_t p = 0; p < mesh->primitives.count; p++) {
        trw_primitive *primitive = &mesh->primitives.items[p];
        for (size_t i = 0; i < primitive->vertex_count; i++)
            primitive->normals[i] = product(primitive->normals[i], scale);
    }
}

trw_vec3 trw_restore_proportions(trw_mesh *meshes, size_t count)
{
    trw_vec3 scale = {1, 1, 1};
    unsigned reached = 0;
    for (size_t i = 0; i < count; i++)
        reached |= trw_ends_reached(&meshes[i]);
    if (reached != TRW_ALL_ENDS)
        return scale;
    trw_vec3 rows[3] = {{0}};
    trw_vec3 weights = {0};
    size_t edge_count = 0;
    for (const trw_mesh *mesh = meshes; mesh < meshes + count; mesh++) {
        for (size_t p = 0; p < mesh->primitives.count; p++) {
            add_edges(&mesh->primitives.items[p], rows, &weights);
            edge_count += mesh->primitives.items[p].index_count;
        }
    }
    float damping = DAMPING * (float)edge_count;
    weights = trw_add(weights, (trw_vec3){damping, damping, damping});
    rows[0].x += damping;
    rows[1].y += damping;
    rows[2].z += damping;
    for (size_t i = 0; i < ITERATIONS; i++) {
        trw_vec3 wanted = trw_normalize(product(weights, scale), scale);
        trw_vec3 solved = {fabsf(trw_dot(trw_cross(rows[1], rows[2]), wanted)),
                           fabsf(trw_dot(trw_cross(rows[2], rows[0]), wanted)),
                           fabsf(trw_dot(trw_cross(rows[0], rows[1]), wanted))};
        float most = TRW_MAX(TRW_MAX(solved.x, solved.y), solved.z);
        if (!(most > 0) || !isfinite(most))
            break;
        solved = trw_scale(solved, 1 / most);
        scale = (trw_vec3){TRW_MAX(solved.x, FLATTEST), TRW_MAX(solved.y, FLATTEST),
                           TRW_MAX(solved.z, FLATTEST)};
    }
    for (size_t i = 0; i < count; i++)
        scale_normals(&meshes[i], scale);
    return scale;
}
