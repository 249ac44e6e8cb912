// Strips repeat their vertices. An editor wants each one once, so that faces stay joined.

#include "asset/srgb.h"
#include "format/twinsanity/geometry.h"

// Beyond this many collisions a vertex is left unwelded, so that no file makes welding quadratic.
enum { MAX_PROBES = 64, SHOWN_SIZE = offsetof(trw_twin_vertex, base) };

typedef struct welder {
    const trw_twin_part *part;
    size_t shape_count;
    uint32_t *slots; // each is a welded vertex's number plus one
    size_t mask;
    uint32_t *sources; // for each welded vertex, its place in the part
    uint32_t count;
} welder;

static bool are_alike(const welder *work, size_t a, size_t b)
{
    const trw_twin_vertex *vertices = work->part->vertices.items;
    const uint8_t *offsets = (const uint8_t *)work->part->offsets.items;
    size_t size = work->shape_count * sizeof(trw_vec3);
    return memcmp((const uint8_t *)&vertices[a], (const uint8_t *)&vertices[b], SHOWN_SIZE) == 0 &&
           (size == 0 || memcmp(offsets + a * size, offsets + b * size, size) == 0);
}

// Of the position, the normal and the UV. A call to trw_hash would take longer than the welding.
static size_t hash_of(const trw_twin_vertex *vertex)
{
    uint64_t words[4];
    memcpy(words, vertex, sizeof words);
    uint64_t hash = words[0] * 0x9E3779B97F4A7C15U + words[1] * 0xC2B2AE3D27D4EB4FU +
                    words[2] * 0x165667B19E3779F9U + words[3] * 0x85EBCA77C2B2AE63U;
    return (size_t)((hash ^ hash >> 32) * 0xD6E8FEB86659FD93U >> 32);
}

static uint32_t weld_vertex(welder *work, uint32_t source)
{
    size_t at = hash_of(&work->part->vertices.items[source]);
    for (size_t probes = 0; work->slots[at &= work->mask] && probes < MAX_PROBES; probes++, at++) {
        if (are_alike(work, work->sources[work->slots[at] - 1], source))
            return work->slots[at] - 1;
    }
    work->sources[work->count] = source;
    work->slots[at] = ++work->count;
    return work->count - 1;
}

static bool any_normal_points(const trw_twin_part *part)
{
    for (size_t i = 0; part->has_normals && i < part->vertices.count; i++) {
        if (!trw_same_point(part->vertices.items[i].normal, (trw_vec3){0}))
            return true;
    }
    return false;
}

static bool fill_arrays(trw_task *task, const welder *work, bool is_skin, trw_primitive *out)
{
    uint64_t count = out->vertex_count = work->count;
    size_t shapes = work->shape_count;
    out->positions = trw_allocate_raw(task, count * sizeof(trw_vec3));
    out->uvs[0] = trw_allocate_raw(task, count * sizeof(trw_vec2));
    if (any_normal_points(work->part))
        out->normals = trw_allocate_raw(task, count * sizeof(trw_vec3));
    if (!is_skin || !task->options->plain_skins)
        out->colors = trw_allocate_raw(task, count * sizeof(trw_vec4));
    if (is_skin)
        out->influences = trw_allocate_raw(task, count * sizeof(trw_influences));
    if (shapes)
        out->morphs = trw_allocate_raw(task, count * shapes * sizeof(trw_vec3));
    if (!trw_ok(task))
        return false;
    for (size_t i = 0; i < count; i++) {
        const trw_twin_vertex *vertex = &work->part->vertices.items[work->sources[i]];
        out->positions[i] = vertex->position;
        out->uvs[0][i] = vertex->uv;
        if (out->normals)
            out->normals[i] = vertex->normal;
        if (out->colors)
            out->colors[i] = trw_linear_color(vertex->color);
        if (out->influences)
            out->influences[i] =
                (trw_influences){{vertex->joints[0], vertex->joints[1], vertex->joints[2]},
                                 {vertex->weights[0], vertex->weights[1], vertex->weights[2]}};
        for (size_t shape = 0; shape < shapes; shape++)
            out->morphs[shape * count + i] =
                work->part->offsets.items[work->sources[i] * shapes + shape];
    }
    return true;
}

// Gives each corner the number of its welded vertex. `indices` may be the part's own corners.
static bool weld(trw_task *scratch, welder *work, uint32_t *indices)
{
    const trw_twin_part *part = work->part;
    size_t count = part->vertices.count;
    size_t capacity = 4;
    while (capacity < 2 * count)
        capacity *= 2;
    work->mask = capacity - 1;
    work->slots = trw_new(scratch, uint32_t, capacity);
    work->sources = trw_new(scratch, uint32_t, count);
    uint32_t *numbers = trw_new(scratch, uint32_t, count); // at first, whether a corner uses it
    if (!indices || !work->slots || !work->sources || !numbers)
        return false;
    const uint32_t *corners = part->corners.items;
    size_t corner_count = part->corners.count;
    // A triangle at a time: a load after a scattered store waits for that store's address.
    for (size_t i = 0; i < corner_count; i += 3) {
        uint32_t a = corners[i], b = corners[i + 1], c = corners[i + 2];
        numbers[a] = numbers[b] = numbers[c] = 1;
    }
    for (uint32_t i = 0; i < count; i++)
        numbers[i] = numbers[i] ? weld_vertex(work, i) : 0;
    for (size_t i = 0; i < corner_count; i++)
        indices[i] = numbers[corners[i]];
    return true;
}

bool trw_twin_weld(trw_task *task, const trw_twin_geometry *geometry, const trw_twin_part *part,
                   trw_primitive *primitive)
{
    *primitive = (trw_primitive){.material = TRW_NONE, .index_count = part->corners.count};
    if (part->corners.count == 0)
        return trw_ok(task);
    primitive->indices = trw_allocate_raw(task, part->corners.count * sizeof(uint32_t));
    trw_task scratch = trw_task_begin(task);
    welder work = {part, .shape_count = geometry->shape_count};
    if (weld(&scratch, &work, primitive->indices))
        fill_arrays(task, &work, geometry->kind != TRW_TWIN_MODEL, primitive);
    return trw_task_join(task, &scratch);
}

bool trw_twin_join_alike(trw_task *task, const trw_twin_geometry *geometry, trw_twin_part *part)
{
    trw_task scratch = trw_task_begin(task);
    welder work = {part, .shape_count = geometry->shape_count};
    if (weld(&scratch, &work, part->corners.items)) {
        for (size_t i = 0; i < part->corners.count; i++)
            part->corners.items[i] = work.sources[part->corners.items[i]];
    }
    return trw_task_join(task, &scratch);
}
