#include "fit/model/flat_mesh.h"

#include <string.h>

#include "fit/model/points.h"

static trw_flat_vertex vertex_of(const trw_primitive *primitive, size_t i)
{
    trw_flat_vertex vertex = {
        .position = primitive->positions[i],
        .has_normal = primitive->normals,
        .has_tangent = primitive->tangents,
        .has_color = primitive->colors,
        .has_influences = primitive->influences,
        .has_scrambled_color = primitive->has_scrambled_colors,
    };
    if (primitive->normals)
        vertex.normal = primitive->normals[i];
    if (primitive->tangents)
        vertex.tangent = primitive->tangents[i];
    if (primitive->colors)
        vertex.color = primitive->colors[i];
    if (primitive->influences)
        vertex.influences = primitive->influences[i];
    for (size_t set = 0; set < TRW_UV_SETS; set++) {
        vertex.has_uvs[set] = primitive->uvs[set];
        if (primitive->uvs[set])
            vertex.uvs[set] = primitive->uvs[set][i];
    }
    return vertex;
}

bool trw_flat_mesh_add(trw_task *task, trw_flat_mesh *flat, const trw_primitive *primitive)
{
    if (trw_primitive_is_empty(primitive))
        return trw_ok(task);
    size_t count = primitive->vertex_count;
    uint32_t first = (uint32_t)flat->vertices.count;
    trw_vec3 *morphs =
        primitive->morphs && flat->morph_count
            ? trw_new(task, trw_vec3, trw_saturating_product(count, flat->morph_count))
            : NULL;
    if (!trw_within_limit(task, TRW_LIMIT_VERTICES, first + TRW_MAX(count, flat->faces.count / 2)))
        return false;
    for (size_t i = 0; i < count; i++) {
        trw_flat_vertex vertex = vertex_of(primitive, i);
        vertex.morphs = morphs;
        for (size_t target = 0; morphs && target < flat->morph_count; target++)
            *morphs++ = primitive->morphs[target * count + i];
        trw_append(task, &flat->vertices, vertex);
    }
    flat->has_points |= primitive->is_points;
    flat->may_lack_alpha |= primitive->may_lack_alpha;
    flat->has_rough_normals |= primitive->has_rough_normals;
    trw_steps own = primitive->steps;
    flat->steps =
        (trw_steps){fmaxf(flat->steps.position, own.position), fmaxf(flat->steps.uv, own.uv),
                    fmaxf(flat->steps.color, own.color), fmaxf(flat->steps.weight, own.weight)};
    size_t face_count = primitive->is_points ? count : primitive->index_count / 3;
    for (uint32_t i = 0; i < face_count; i++) {
        trw_flat_face face = {.material = primitive->material, .is_point = primitive->is_points};
        for (size_t k = 0; k < 3; k++)
            face.corners[k] = first + (face.is_point ? i : primitive->indices[3 * (size_t)i + k]);
        trw_append(task, &flat->faces, face);
    }
    return trw_ok(task);
}

trw_flat_mesh trw_flatten_mesh(trw_task *task, const trw_mesh *mesh)
{
    trw_flat_mesh flat = {.morph_count = mesh->morph_count};
    for (size_t i = 0; i < mesh->primitives.count; i++)
        trw_flat_mesh_add(task, &flat, &mesh->primitives.items[i]);
    return trw_ok(task) ? flat : (trw_flat_mesh){0};
}

// An array of one field of the vertices, if `old` is one.
static void *column(trw_task *task, const void *old, const void *field, size_t size,
                    const uint32_t *chosen, size_t count)
{
    uint8_t *items = old ? trw_allocate(task, count, size) : NULL;
    for (size_t i = 0; items && i < count; i++)
        memcpy(items + i * size,
               (const uint8_t *)field + (chosen ? chosen[i] : i) * sizeof(trw_flat_vertex), size);
    return items;
}

bool trw_flat_mesh_to_primitive(trw_task *task, const trw_flat_vertex *vertices,
                                const uint32_t *chosen, size_t count, uint32_t morph_count,
                                trw_primitive *primitive)
{
#define COPY(array, field)                                                                         \
    primitive->array =                                                                             \
        column(task, primitive->array, &vertices->field, sizeof vertices->field, chosen, count)
    COPY(positions, position);
    COPY(normals, normal);
    COPY(tangents, tangent);
    COPY(uvs[0], uvs[0]);
    COPY(uvs[1], uvs[1]);
    COPY(colors, color);
    COPY(influences, influences);
#undef COPY
    primitive->vertex_count = count;
    primitive->morphs =
        morph_count ? trw_new(task, trw_vec3, trw_saturating_product(count, morph_count)) : NULL;
    for (size_t i = 0; primitive->morphs && i < count; i++) {
        const trw_vec3 *offsets = vertices[chosen ? chosen[i] : i].morphs;
        for (size_t target = 0; offsets && target < morph_count; target++)
            primitive->morphs[target * count + i] = offsets[target];
    }
    return trw_ok(task);
}

// ---- Normals and tangents ----

// Sums over the faces at a vertex.
typedef struct frame {
    trw_vec3 normal;
    trw_vec3 right; // where U rises
    trw_vec3 up;    // where V falls, as glTF's bitangent does
} frame;

static frame frame_of(const trw_flat_mesh *flat, const trw_flat_face *face)
{
    const trw_flat_vertex *a = &flat->vertices.items[face->corners[0]];
    const trw_flat_vertex *b = &flat->vertices.items[face->corners[1]];
    const trw_flat_vertex *c = &flat->vertices.items[face->corners[2]];
    trw_vec3 ab = trw_subtract(b->position, a->position);
    trw_vec3 ac = trw_subtract(c->position, a->position);
    trw_vec2 to_b = {b->uvs[0].x - a->uvs[0].x, b->uvs[0].y - a->uvs[0].y};
    trw_vec2 to_c = {c->uvs[0].x - a->uvs[0].x, c->uvs[0].y - a->uvs[0].y};
    float sign = to_b.x * to_c.y < to_c.x * to_b.y ? -1 : 1;
    return (frame){trw_cross(ab, ac),
                   trw_subtract(trw_scale(ab, sign * to_c.y), trw_scale(ac, sign * to_b.y)),
                   trw_subtract(trw_scale(ab, sign * to_c.x), trw_scale(ac, sign * to_b.x))};
}

static trw_vec4 tangent_of(trw_vec3 normal, const frame *sum)
{
    trw_vec3 across = fabsf(normal.x) < 0.7F ? (trw_vec3){1, 0, 0} : (trw_vec3){0, 1, 0};
    trw_vec3 any = trw_normalize(trw_cross(normal, across), across);
    trw_vec3 along = trw_normalize(
        trw_subtract(sum->right, trw_scale(normal, trw_dot(normal, sum->right))), any);
    return (trw_vec4){along.x, along.y, along.z,
                      trw_dot(trw_cross(normal, along), sum->up) < 0 ? -1.0F : 1.0F};
}

bool trw_complete_normals(trw_task *task, trw_flat_mesh *flat, const trw_mesh *pattern)
{
    bool is_needed = false;
    for (size_t p = 0; p < pattern->primitives.count; p++)
        is_needed |= pattern->primitives.items[p].tangents != NULL;
    for (size_t i = 0; i < flat->vertices.count; i++)
        is_needed |= !flat->vertices.items[i].has_normal;
    if (!is_needed)
        return trw_ok(task);
    trw_task scratch = trw_task_begin(task);
    frame *sums = trw_new(&scratch, frame, flat->vertices.count);
    for (size_t i = 0; sums && i < flat->faces.count; i++) {
        frame own = frame_of(flat, &flat->faces.items[i]);
        for (size_t k = 0; k < 3; k++) {
            frame *sum = &sums[flat->faces.items[i].corners[k]];
            *sum = (frame){trw_add(sum->normal, own.normal), trw_add(sum->right, own.right),
                           trw_add(sum->up, own.up)};
        }
    }
    for (size_t i = 0; sums && i < flat->vertices.count; i++) {
        trw_flat_vertex *vertex = &flat->vertices.items[i];
        if (!vertex->has_normal)
            vertex->normal = trw_normalize(sums[i].normal, (trw_vec3){0, 1, 0});
        if (!vertex->has_tangent)
            vertex->tangent = tangent_of(vertex->normal, &sums[i]);
    }
    return trw_task_join(task, &scratch);
}

float trw_mesh_extent(const trw_mesh *mesh, float *reach)
{
    trw_box box = TRW_EMPTY_BOX;
    for (size_t p = 0; p < mesh->primitives.count; p++) {
        const trw_primitive *primitive = &mesh->primitives.items[p];
        for (size_t i = 0; !trw_primitive_is_empty(primitive) && i < primitive->vertex_count; i++)
            trw_extend_box(&box, primitive->positions[i]);
    }
    bool is_empty = box.low.x > box.high.x;
    *reach = is_empty ? 0 : fmaxf(trw_largest_part(box.low), trw_largest_part(box.high));
    return is_empty ? 0 : trw_gap(box.low, box.high);
}
