#include "format/renderware/mesh.h"

#include "asset/srgb.h"

typedef struct maker {
    trw_task *task;
    const trw_rw_clump *clump;
    const trw_rw_geometry *geometry;
    uint32_t *places; // plain: for each of the geometry's vertices, its place in the piece plus one
} maker;

static void map_plain_piece(const maker *job, const trw_rw_piece *piece, trw_rw_piece_map *map)
{
    for (size_t i = 0; i < piece->index_count; i++) {
        uint32_t number = trw_le32(piece->indices + 4 * i);
        if (!job->places[number]) {
            job->places[number] = (uint32_t)map->vertices.count + 1;
            map->numbers.items[map->numbers.count++] = number;
            map->vertices.items[map->vertices.count++] = trw_rw_plain_vertex(job->geometry, number);
        }
        map->order[i] = job->places[number] - 1;
        map->is_skipped[i] = piece->strip_flags && piece->strip_flags[i];
    }
    for (size_t i = 0; i < map->numbers.count; i++)
        job->places[map->numbers.items[i]] = 0;
}

// A strip holds most vertices several times. They become one again, as the artist had them.
static void map_native_piece(const maker *job, const trw_rw_piece *piece, trw_rw_piece_map *map)
{
    trw_task scratch = trw_task_begin(job->task);
    trw_map seen = {0};
    const trw_rw_chain *chain = &piece->chain;
    float steps = trw_rw_steps_of(job->geometry, piece);
    size_t at = 0;
    for (size_t b = 0; b < chain->batches.count && trw_ok(&scratch); b++) {
        const trw_rw_batch *batch = &chain->batches.items[b];
        for (; at < (size_t)batch->first + batch->count; at++) {
            trw_rw_vertex *vertex = &map->vertices.items[map->vertices.count];
            map->is_skipped[at] =
                !trw_rw_native_vertex(chain, batch, at - batch->first, steps, vertex);
            size_t twin =
                trw_map_add(&scratch, &seen, trw_hash(vertex, sizeof *vertex), map->vertices.count);
            map->vertices.count += twin == map->vertices.count;
            map->order[at] = (uint32_t)twin;
        }
    }
    trw_task_join(job->task, &scratch);
}

size_t trw_rw_list_triangles(const trw_rw_geometry *geometry, const trw_rw_piece *piece,
                             const trw_rw_piece_map *map, const trw_vec3 *positions,
                             uint32_t *indices)
{
    size_t count = 0;
    for (size_t i = 0; i + 2 < piece->index_count; i += geometry->is_strips ? 1 : 3) {
        size_t is_turned = geometry->is_strips && i % 2;
        const uint32_t corners[] = {map->order[i], map->order[i + 1 + is_turned],
                                    map->order[i + 2 - is_turned]};
        if (map->is_skipped[i + 2] ||
            trw_same_point(positions[corners[0]], positions[corners[1]]) ||
            trw_same_point(positions[corners[1]], positions[corners[2]]) ||
            trw_same_point(positions[corners[2]], positions[corners[0]]))
            continue;
        if (indices)
            memcpy(indices + count, corners, sizeof corners);
        count += 3;
    }
    return count;
}

// A chain may carry arrays that the geometry's flags deny. They are filler.
static void make_arrays(const maker *job, const trw_rw_piece *piece, trw_primitive *out)
{
    trw_task *task = job->task;
    const trw_rw_geometry *geometry = job->geometry;
    const trw_rw_array *arrays = piece->chain.arrays;
    bool is_native = trw_rw_is_native(geometry);
    size_t count = out->vertex_count;
    out->positions = trw_new(task, trw_vec3, count);
    if (is_native ? geometry->flags & TRW_RW_NORMALS && arrays[TRW_RW_NORMAL].type
                  : geometry->targets.items->normals != NULL)
        out->normals = trw_new(task, trw_vec3, count);
    uint32_t set_count = is_native ? trw_rw_native_uv_sets(&piece->chain) : TRW_UV_SETS;
    for (size_t set = 0; set < TRW_MIN(set_count, geometry->uv_set_count); set++)
        out->uvs[set] = trw_new(task, trw_vec2, count);
    if (geometry->flags & TRW_RW_COLORS && (!is_native || arrays[TRW_RW_COLOR].type))
        out->colors = trw_new(task, trw_vec4, count);
    if (geometry->skin.bone_count > 0)
        out->influences = trw_new(task, trw_influences, count);
    if (!is_native && geometry->targets.count > 1)
        out->morphs = trw_new(task, trw_vec3, (uint64_t)count * (geometry->targets.count - 1));
}

static void fill_arrays(const maker *job, const trw_rw_piece_map *map, trw_primitive *out)
{
    for (size_t i = 0; i < out->vertex_count; i++) {
        const trw_rw_vertex *vertex = &map->vertices.items[i];
        out->positions[i] = trw_rw_to_y_up(job->clump, vertex->position);
        if (out->normals)
            out->normals[i] = trw_rw_to_y_up(job->clump, vertex->normal);
        for (size_t set = 0; set < TRW_UV_SETS && out->uvs[set]; set++)
            out->uvs[set][i] = vertex->uvs[set];
        if (out->colors)
            out->colors[i] = trw_linear_color(vertex->color);
        if (out->influences)
            out->influences[i] = vertex->influences;
        for (size_t t = 1; out->morphs && t < job->geometry->targets.count; t++) {
            trw_vec3 moved = trw_rw_vector_at(job->geometry->targets.items[t].positions +
                                              (size_t)12 * map->numbers.items[i]);
            out->morphs[(t - 1) * out->vertex_count + i] =
                trw_rw_to_y_up(job->clump, trw_subtract(moved, vertex->position));
        }
    }
}

static trw_primitive make_primitive(const maker *job, const trw_rw_piece *piece,
                                    trw_rw_piece_map *map)
{
    trw_task *task = job->task;
    trw_primitive out = {.material = piece->material};
    bool is_native = trw_rw_is_native(job->geometry);
    size_t most =
        is_native ? piece->index_count : TRW_MIN(piece->index_count, job->geometry->vertex_count);
    map->order = trw_new(task, uint32_t, piece->index_count);
    map->is_skipped = trw_new(task, bool, piece->index_count);
    if (!trw_reserve(task, &map->vertices, most) ||
        !trw_reserve(task, &map->numbers, is_native ? 0 : most))
        return out;
    (is_native ? map_native_piece : map_plain_piece)(job, piece, map);
    out.vertex_count = map->vertices.count;
    make_arrays(job, piece, &out);
    out.indices =
        trw_allocate_raw(task, (uint64_t)piece->index_count * (job->geometry->is_strips ? 3 : 1) *
                                   sizeof *out.indices);
    if (!trw_ok(task))
        return out;
    fill_arrays(job, map, &out);
    out.index_count = trw_rw_list_triangles(job->geometry, piece, map, out.positions, out.indices);
    return out;
}

bool trw_rw_make_mesh(trw_task *task, const trw_rw_clump *clump, const trw_rw_geometry *geometry,
                      uint64_t *vertex_total, trw_mesh *mesh)
{
    bool is_native = trw_rw_is_native(geometry);
    maker job = {task, clump, geometry,
                 trw_new(task, uint32_t, is_native ? 0 : geometry->vertex_count)};
    trw_rw_mesh_origin origin = {geometry, trw_new(task, trw_rw_piece_map, geometry->pieces.count)};
    mesh->morph_count = is_native ? 0 : (uint32_t)geometry->targets.count - 1;
    for (size_t i = 0; i < geometry->pieces.count && trw_ok(task); i++) {
        const trw_rw_piece *piece = &geometry->pieces.items[i];
        *vertex_total += is_native ? piece->index_count
                                   : (uint64_t)TRW_MIN(piece->index_count, geometry->vertex_count) *
                                         geometry->targets.count;
        if (!trw_within_limit(task, TRW_LIMIT_VERTICES, *vertex_total))
            break;
        trw_primitive primitive = make_primitive(&job, piece, &origin.maps[i]);
        trw_append(task, &mesh->primitives, primitive);
    }
    mesh->origin = trw_copy(task, &origin, sizeof origin);
    return trw_ok(task);
}
