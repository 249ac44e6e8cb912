#include "format/twinsanity/reshape.h"

#include <inttypes.h>

#include "asset/srgb.h"
#include "format/twinsanity/strips.h"

enum { MAX_JOINTS = 63 };

typedef struct shaper {
    trw_task *task;
    trw_twin_geometry *geometry;
    const uint8_t *joint_numbers;
    unsigned joint_limit;
    size_t overweighted; // vertices that have lost an influence
} shaper;

// Of values whose every byte counts.
#define differ(a, b) (memcmp((const uint8_t *)&(a), (const uint8_t *)&(b), sizeof(a)) != 0)

static uint64_t key_of(trw_vec3 position)
{
    position = trw_add(position, (trw_vec3){0}); // one kind of zero
    return trw_hash(&position, sizeof position);
}

// ---- Vertices ----

static void dim(uint8_t shown, uint8_t *base, uint8_t *light)
{
    *light = TRW_MIN(*light, shown);
    *base = (uint8_t)(shown - *light);
}

// The added light stays, as far as the new colour has room for it.
static void take_color(trw_twin_vertex *vertex, trw_vec4 linear)
{
    trw_color color = trw_srgb_color(linear);
    if (!differ(color, vertex->color))
        return;
    dim(color.red, &vertex->base.red, &vertex->light.red);
    dim(color.green, &vertex->base.green, &vertex->light.green);
    dim(color.blue, &vertex->base.blue, &vertex->light.blue);
    if (color.alpha != vertex->color.alpha)
        vertex->base.alpha = color.alpha / 2;
    vertex->color = color;
}

static uint8_t number_of(const shaper *work, unsigned joint)
{
    unsigned number = work->joint_numbers ? work->joint_numbers[joint] : joint;
    if (number >= work->joint_limit)
        trw_set_failure(work->task, TROWEL_REFUSED,
                        "a vertex follows joint_%u%s, and a skin can follow only the first %u",
                        number, number == joint ? "" : ", counting the new bones",
                        work->joint_limit);
    return (uint8_t)number;
}

static void renumber_joints(const shaper *work, trw_twin_part *part)
{
    for (size_t i = 0; i < part->vertices.count * TRW_TWIN_INFLUENCES; i++) {
        uint8_t *joint =
            &part->vertices.items[i / TRW_TWIN_INFLUENCES].joints[i % TRW_TWIN_INFLUENCES];
        uint8_t number = number_of(work, *joint);
        if (number != *joint)
            part->stored = (trw_bytes){0};
        *joint = number;
    }
}

// The three strongest, strongest first.
static void take_influences(shaper *work, trw_twin_vertex *vertex, trw_influences all)
{
    float sum = 0;
    for (size_t k = 0; k < TRW_TWIN_INFLUENCES; k++) {
        size_t best = 0;
        for (size_t i = 1; i < TRW_INFLUENCES; i++)
            best = all.weights[i] > all.weights[best] ? i : best;
        unsigned joint = all.weights[best] > 0 ? all.joints[best] : 0;
        vertex->joints[k] = number_of(work, joint);
        sum += vertex->weights[k] = all.weights[best];
        all.weights[best] = 0;
    }
    for (size_t k = 0; k < TRW_TWIN_INFLUENCES && sum > 0; k++)
        vertex->weights[k] /= sum;
    work->overweighted += sum < 0.99F;
}

// Takes all that differs from `old`, which may be NULL, so that the rest keeps its stored bits.
static void take_vertex(shaper *work, trw_twin_part *part, size_t to, const trw_primitive *old,
                        const trw_primitive *new, size_t from)
{
    trw_twin_vertex *vertex = &part->vertices.items[to];
    size_t shape_count = work->geometry->shape_count;
    if (!old || differ(new->positions[from], old->positions[from]))
        vertex->position = new->positions[from];
    if (new->normals && (!old || differ(new->normals[from], old->normals[from])))
        vertex->normal = trw_normalize(new->normals[from], vertex->normal);
    if (new->uvs[0] && (!old || differ(new->uvs[0][from], old->uvs[0][from])))
        vertex->uv = new->uvs[0][from];
    if (new->colors)
        take_color(vertex, new->colors[from]);
    if (new->influences && (!old || differ(new->influences[from], old->influences[from])))
        take_influences(work, vertex, new->influences[from]);
    for (size_t shape = 0; new->morphs &&shape < shape_count; shape++)
        part->offsets.items[to * shape_count + shape] =
            new->morphs[shape * new->vertex_count + from];
}

static uint64_t fold(uint64_t hash, const void *array, size_t index, size_t size)
{
    const uint64_t both[] = {hash,
                             array ? trw_hash((const uint8_t *)array + index * size, size) : 0};
    return trw_hash(both, sizeof both);
}

static uint64_t vertex_hash(const trw_primitive *primitive, size_t at, size_t shape_count)
{
    uint64_t hash = fold(0, primitive->positions, at, sizeof(trw_vec3));
    hash = fold(hash, primitive->normals, at, sizeof(trw_vec3));
    hash = fold(hash, primitive->uvs[0], at, sizeof(trw_vec2));
    hash = fold(hash, primitive->colors, at, sizeof(trw_vec4));
    hash = fold(hash, primitive->influences, at, sizeof(trw_influences));
    for (size_t shape = 0; shape < shape_count; shape++)
        hash =
            fold(hash, primitive->morphs, shape * primitive->vertex_count + at, sizeof(trw_vec3));
    return hash;
}

// A sum over directed edges: the same for the same triangles, in any order and from any corner.
static uint64_t hash_of(const trw_primitive *primitive, size_t shape_count)
{
    uint64_t sum = 0;
    for (size_t first = 0; first < primitive->index_count; first += 3) {
        uint64_t corners[4];
        for (size_t k = 0; k < 3; k++)
            corners[k] = vertex_hash(primitive, primitive->indices[first + k], shape_count);
        corners[3] = corners[0];
        for (size_t k = 0; k < 3; k++)
            sum += trw_hash(corners + k, 2 * sizeof *corners);
    }
    return sum;
}

// ---- The same faces ----

// Strips may be joined by triangles with no area, which must stay so.
static bool has_opened_a_joint(const trw_twin_vertex *before, const trw_twin_part *part)
{
    const trw_twin_vertex *after = part->vertices.items;
    for (size_t k = 2; k < part->vertices.count; k++) {
        if (!after[k].is_silent && trw_twin_is_sliver(&before[k - 2], &before[k - 1], &before[k]) &&
            !trw_twin_is_sliver(&after[k - 2], &after[k - 1], &after[k]))
            return true;
    }
    return false;
}

static bool move_vertices(shaper *work, trw_twin_part *part, const trw_primitive *old,
                          const trw_primitive *new)
{
    trw_task *task = work->task;
    size_t count = part->vertices.count;
    trw_task scratch = trw_task_begin(task);
    const trw_twin_vertex *before =
        trw_copy(&scratch, part->vertices.items, count * sizeof *before);
    bool *is_shown = trw_new(&scratch, bool, count);
    trw_map shown_at = {0};
    if (!before || !is_shown)
        return trw_task_join(task, &scratch);
    for (size_t i = 0; i < part->corners.count; i++) {
        size_t vertex = part->corners.items[i];
        if (!is_shown[vertex])
            take_vertex(work, part, vertex, old, new, new->indices[i]);
        is_shown[vertex] = true;
        trw_map_add(&scratch, &shown_at, key_of(before[vertex].position), vertex);
    }
    for (size_t i = 0; i < count; i++) {
        size_t leader = is_shown[i] ? i : trw_map_get(&shown_at, key_of(before[i].position));
        if (leader != TRW_ABSENT)
            part->vertices.items[i].position = part->vertices.items[leader].position;
    }
    part->stored = (trw_bytes){0};
    bool needs_new_strips = has_opened_a_joint(before, part);
    return trw_task_join(task, &scratch) &&
           (!needs_new_strips || trw_twin_cut_strips(task, work->geometry, part));
}

// ---- New faces ----

static void supply_normals(trw_twin_part *part)
{
    trw_twin_vertex *vertices = part->vertices.items;
    for (size_t i = 0; i < part->corners.count; i += 3) {
        const uint32_t *three = part->corners.items + i;
        trw_vec3 origin = vertices[three[0]].position;
        trw_vec3 facing = trw_cross(trw_subtract(vertices[three[1]].position, origin),
                                    trw_subtract(vertices[three[2]].position, origin));
        for (size_t k = 0; k < 3; k++)
            vertices[three[k]].normal = trw_add(vertices[three[k]].normal, facing);
    }
    for (size_t i = 0; i < part->vertices.count; i++)
        vertices[i].normal = trw_normalize(vertices[i].normal, (trw_vec3){0, 1, 0});
}

// What glTF cannot carry comes from an old vertex in the same place, or else from the first.
static bool take_faces(shaper *work, trw_twin_part *part, const trw_primitive *new)
{
    trw_task *task = work->task;
    const trw_twin_part was = *part;
    trw_twin_vertex usual = {.color = {255, 255, 255, 255}, .base = {255, 255, 255, 127}, .q = 1};
    if (was.vertices.count)
        usual = *was.vertices.items;
    trw_map old_at = {0};
    for (size_t i = 0; i < was.vertices.count; i++)
        trw_map_add(task, &old_at, key_of(was.vertices.items[i].position), i);
    *part = (trw_twin_part){was.material, was.has_normals || !was.vertices.count, was.has_light,
                            .factor = was.factor, .extra = was.extra};
    trw_twin_vertex *vertices =
        trw_twin_add_vertices(task, part, new->vertex_count, work->geometry->shape_count);
    if (!vertices || !trw_reserve(task, &part->corners, new->index_count))
        return false;
    for (size_t i = 0; i < new->vertex_count; i++) {
        size_t same = trw_map_get(&old_at, key_of(new->positions[i]));
        vertices[i] = same < was.vertices.count ? was.vertices.items[same] : usual;
        vertices[i].normal = (trw_vec3){0};
        take_vertex(work, part, i, NULL, new, i);
    }
    for (size_t i = 0; i < new->index_count; i += 3)
        trw_twin_add_triangle(part, new->indices[i], new->indices[i + 1], new->indices[i + 2]);
    if (part->has_normals && !new->normals)
        supply_normals(part);
    return trw_twin_cut_strips(task, work->geometry, part);
}

static void add_part(shaper *work, const trw_primitive *new, trw_twin_material_use use)
{
    bool is_skin = work->geometry->kind != TRW_TWIN_MODEL;
    if (is_skin && !use.is_for_skins)
        trw_set_failure(work->task, TROWEL_REFUSED,
                        "the material with the id %08" PRIx32 " is not made for skins, and would "
                        "hang the game; give those faces one that a skin has",
                        use.id);
    else if (!is_skin && use.is_for_skins)
        trw_warn(work->task,
                 "the material with the id %08" PRIx32 " is made for skins, so the game may not "
                 "draw rigid faces with it",
                 use.id);
    trw_twin_part part = {.material = use.id};
    if (take_faces(work, &part, new))
        trw_append(work->task, &work->geometry->parts, part);
}

static bool clear(shaper *work, trw_twin_part *part)
{
    part->corners.count = 0;
    part->stored = (trw_bytes){0};
    return trw_twin_cut_strips(work->task, work->geometry, part);
}

// The parts of one material, whose faces an editor gives back as one primitive.
typedef struct material_parts {
    size_t first;
    uint64_t hash;
    bool is_kept, is_replaced;
} material_parts;

static material_parts *group_by_material(shaper *work, const trw_mesh *old, trw_map *by_material)
{
    material_parts *groups = trw_new(work->task, material_parts, old->primitives.count);
    for (size_t i = 0; groups && i < old->primitives.count; i++) {
        const trw_primitive *primitive = &old->primitives.items[i];
        size_t first = trw_map_add(work->task, by_material, primitive->material, i);
        if (first == TRW_ABSENT)
            return NULL;
        groups[i].first = first;
        groups[first].hash += hash_of(primitive, work->geometry->shape_count);
    }
    return groups;
}

static bool replace_faces(shaper *work, const trw_mesh *old, const trw_mesh *new,
                          const trw_twin_material_use *material_uses)
{
    trw_task *task = work->task;
    trw_twin_geometry *geometry = work->geometry;
    trw_map by_material = {0};
    material_parts *groups = group_by_material(work, old, &by_material);
    for (size_t i = 0; groups && i < new->primitives.count &&trw_ok(task); i++) {
        const trw_primitive *primitive = &new->primitives.items[i];
        size_t at = trw_map_get(&by_material, primitive->material);
        if (primitive->is_points || (at == TRW_ABSENT && primitive->material == TRW_NONE))
            return trw_fail(task, TROWEL_REFUSED, "it has %s",
                            primitive->is_points ? "loose points" : "faces with no material");
        if (at == TRW_ABSENT) {
            add_part(work, primitive, material_uses[primitive->material]);
        } else if (groups[at].hash == hash_of(primitive, geometry->shape_count)) {
            groups[at].is_kept = true;
        } else {
            groups[at].is_replaced = take_faces(work, &geometry->parts.items[at], primitive);
        }
    }
    for (size_t i = 0; groups && i < old->primitives.count && trw_ok(task); i++) {
        trw_twin_part *part = &geometry->parts.items[i];
        if (!groups[groups[i].first].is_kept && !groups[i].is_replaced && part->corners.count)
            clear(work, part);
    }
    return trw_ok(task);
}

static unsigned joint_limit_of(const trw_twin_geometry *geometry)
{
    unsigned limit = MAX_JOINTS;
    for (size_t p = 0; p < geometry->parts.count; p++) {
        const trw_twin_part *part = &geometry->parts.items[p];
        for (size_t i = 0; i < part->vertices.count * TRW_TWIN_INFLUENCES; i++) {
            const uint8_t *joints = part->vertices.items[i / TRW_TWIN_INFLUENCES].joints;
            limit = TRW_MAX(limit, joints[i % TRW_TWIN_INFLUENCES] + 1U);
        }
    }
    return limit;
}

bool trw_twin_reshape(trw_task *task, trw_twin_geometry *geometry, const trw_mesh *old,
                      const trw_mesh *new, const trw_twin_reshaping *how)
{
    shaper work = {task, geometry, how->joint_numbers, .joint_limit = joint_limit_of(geometry)};
    size_t shape_count = geometry->shape_count;
    for (size_t i = 0; how->joint_numbers && i < geometry->parts.count; i++)
        renumber_joints(&work, &geometry->parts.items[i]);
    if (how->has_new_faces)
        replace_faces(&work, old, new, how->material_uses);
    for (size_t i = 0; !how->has_new_faces && i < old->primitives.count && trw_ok(task); i++) {
        const trw_primitive *was = &old->primitives.items[i];
        const trw_primitive *now = &new->primitives.items[i];
        if (hash_of(was, shape_count) != hash_of(now, shape_count))
            move_vertices(&work, &geometry->parts.items[i], was, now);
    }
    if (work.overweighted && !how->may_drop_weights)
        trw_set_failure(task, TROWEL_REFUSED,
                        "%zu vertices follow four bones, and the game takes three; use Limit Total "
                        "on the weights, or keep the strongest with --approximate",
                        work.overweighted);
    return trw_ok(task) && trw_twin_fit_grid(task, geometry);
}
