#include "format/renderware/remake.h"

#include "base/text.h"
#include "fit/model/new_materials.h"
#include "format/renderware/chain_write.h"
#include "format/renderware/strip.h"

enum {
    MOST_PLAIN_VERTICES = 0x10000,
    MOST_BONES = 256,
    NATIVE_HEADER_SIZE = TRW_RW_HEADER_SIZE + 4
};

// One primitive of the edit.
typedef struct new_piece {
    const trw_primitive *primitive;
    uint32_t material; // the geometry's
    size_t first;      // of its vertices
    const trw_rw_geometry *pattern_owner;
    const trw_rw_piece *pattern; // an old piece with its material
    trw_rw_indices order;        // native: as they are drawn
} new_piece;

typedef struct remaker {
    const trw_rw_mesh_edit *edit;
    trw_task *task;
    const trw_rw_geometry *geometry;
    TRW_LIST(new_piece) pieces;
    TRW_LIST(trw_rw_vertex) vertices;
    size_t triangle_count;
} remaker;

// ---- Pieces ----

static bool find_pattern_in(const trw_mesh *mesh, uint32_t material, new_piece *piece)
{
    const trw_rw_mesh_origin *origin = mesh->origin;
    for (size_t p = 0; material != TRW_NONE && p < mesh->primitives.count; p++) {
        if (mesh->primitives.items[p].material == material) {
            piece->pattern_owner = origin->geometry;
            piece->pattern = &origin->geometry->pieces.items[p];
            return true;
        }
    }
    return false;
}

// A new material, or one of another mesh, is added to this one's list.
static bool choose_material(remaker *job, new_piece *piece)
{
    const trw_model *model = job->edit->model;
    uint32_t material = piece->primitive->material;
    uint32_t original = trw_original_material(model, material);
    if (find_pattern_in(job->edit->old, original, piece) && original == material) {
        piece->material = piece->pattern->material;
        return true;
    }
    for (size_t m = 0; !piece->pattern && m < model->meshes.count; m++)
        find_pattern_in(&model->meshes.items[m], original, piece);
    if (!piece->pattern)
        return trw_fail(job->task, TROWEL_REFUSED, "some of its faces have no material");
    if (trw_rw_is_native(job->geometry) &&
        (!trw_rw_is_native(piece->pattern_owner) ||
         piece->pattern_owner->is_strips != job->geometry->is_strips ||
         !piece->pattern_owner->skin.bone_count != !job->geometry->skin.bone_count))
        return trw_fail(job->task, TROWEL_REFUSED,
                        "the material \"%s\" is made for another kind of mesh",
                        trw_printable(job->task, model->materials.items[material].name));
    piece->material = (uint32_t)(job->geometry->materials.count + job->edit->added->count);
    return trw_append(job->task, job->edit->added, material);
}

static uint64_t key_of(trw_vec3 place)
{
    place = trw_add(place, (trw_vec3){0}); // -0 is 0
    return trw_hash(&place, sizeof place);
}

// No editor shows the colours by night. A vertex keeps that of the old one in its place, and any
// other is darkened as the mesh is on the whole.
static void give_night_colors(remaker *job)
{
    trw_map by_place = {0};
    uint64_t days[3] = {1, 1, 1};
    uint64_t nights[3] = {1, 1, 1};
    TRW_LIST(trw_color) colors = {0};
    for (size_t p = 0; p < job->geometry->pieces.count; p++) {
        const trw_rw_piece_map *map = &job->edit->origin->maps[p];
        for (const trw_rw_vertex *old = map->vertices.items;
             old < map->vertices.items + map->vertices.count; old++) {
            uint64_t key = key_of(old->position);
            trw_map_add(job->task, &by_place, key, colors.count);
            trw_map_add(job->task, &by_place, trw_hash_pair(key, trw_color_bits(old->color)),
                        colors.count);
            trw_append(job->task, &colors, old->night_color);
            for (size_t k = 0; k < 3; k++) {
                days[k] += ((const uint8_t *)&old->color)[k];
                nights[k] += ((const uint8_t *)&old->night_color)[k];
            }
        }
    }
    for (size_t i = 0; i < job->vertices.count && trw_ok(job->task); i++) {
        trw_rw_vertex *vertex = &job->vertices.items[i];
        uint64_t key = key_of(vertex->position);
        size_t twin = trw_map_get(&by_place, trw_hash_pair(key, trw_color_bits(vertex->color)));
        twin = twin == TRW_ABSENT ? trw_map_get(&by_place, key) : twin;
        vertex->night_color = twin < colors.count ? colors.items[twin] : vertex->color;
        uint8_t *channels = (uint8_t *)&vertex->night_color;
        for (size_t k = 0; twin == TRW_ABSENT && k < 3; k++)
            channels[k] = (uint8_t)TRW_MIN(channels[k] * nights[k] / days[k], UINT8_MAX);
    }
}

static bool gather_pieces(remaker *job)
{
    const trw_mesh *fitted = job->edit->fitted;
    trw_reserve(job->task, &job->pieces, fitted->primitives.count);
    for (size_t p = 0; p < fitted->primitives.count && trw_ok(job->task); p++) {
        const trw_primitive *primitive = &fitted->primitives.items[p];
        new_piece piece = {primitive, .first = job->vertices.count};
        if (primitive->is_points)
            return trw_fail(job->task, TROWEL_REFUSED, "it has loose points; delete them");
        if (trw_primitive_is_empty(primitive) || !choose_material(job, &piece))
            continue;
        for (size_t i = 0; i < primitive->vertex_count; i++) {
            trw_rw_vertex vertex = {.color = {0, 0, 0, 255}}; // as the game's filler is
            trw_rw_take_vertex(job->edit->clump, primitive, i, &vertex);
            trw_append(job->task, &job->vertices, vertex);
        }
        job->triangle_count += primitive->index_count / 3;
        trw_append(job->task, &job->pieces, piece);
    }
    give_night_colors(job);
    return trw_ok(job->task);
}

// ---- The struct ----

static void put_vector(trw_buffer *out, trw_vec3 vector)
{
    uint8_t *at = trw_put_space(out, 12);
    if (at)
        trw_rw_set_vector(at, vector);
}

static void put_plain_arrays(const remaker *job, trw_buffer *out)
{
    const trw_rw_vertex *vertices = job->vertices.items;
    for (size_t i = 0; job->geometry->flags & TRW_RW_COLORS && i < job->vertices.count; i++)
        trw_put(out, &vertices[i].color, 4);
    for (size_t set = 0; set < job->geometry->uv_set_count; set++) {
        for (size_t i = 0; i < job->vertices.count; i++) {
            trw_put_f32(out, vertices[i].uvs[set].x);
            trw_put_f32(out, vertices[i].uvs[set].y);
        }
    }
    for (const new_piece *piece = job->pieces.items; piece < job->pieces.items + job->pieces.count;
         piece++) {
        for (size_t i = 0; i < piece->primitive->index_count; i += 3) {
            const uint32_t *corners = piece->primitive->indices + i;
            trw_put_u16(out, (uint16_t)(piece->first + corners[1]));
            trw_put_u16(out, (uint16_t)(piece->first + corners[0]));
            trw_put_u16(out, (uint16_t)piece->material);
            trw_put_u16(out, (uint16_t)(piece->first + corners[2]));
        }
    }
}

static void put_target(const remaker *job, size_t target, trw_buffer *out)
{
    bool is_plain = !trw_rw_is_native(job->geometry);
    bool has_normals = job->geometry->targets.items[target].normals != NULL;
    uint8_t *sphere = trw_put_space(out, TRW_RW_SPHERE_SIZE);
    if (sphere)
        trw_rw_set_sphere(job->edit, target, sphere);
    trw_put_u32(out, is_plain);
    trw_put_u32(out, has_normals);
    for (size_t p = 0; is_plain && p < job->pieces.count; p++) {
        const trw_primitive *primitive = job->pieces.items[p].primitive;
        for (size_t i = 0; i < primitive->vertex_count; i++)
            put_vector(out, trw_rw_target_position(job->edit->clump, primitive, i, target));
    }
    for (size_t i = 0; has_normals && i < job->vertices.count; i++)
        put_vector(out, job->vertices.items[i].normal);
}

static void replace_header(const remaker *job)
{
    const trw_rw_geometry *geometry = job->geometry;
    bool is_plain = !trw_rw_is_native(geometry);
    trw_buffer out = {.task = job->task};
    uint32_t flags = trw_rw_flags_for(job->edit->materials, geometry, *job->edit->added);
    trw_put_u32(&out, is_plain ? flags & ~(uint32_t)TRW_RW_STRIPS : flags);
    trw_put_u32(&out, (uint32_t)job->triangle_count);
    trw_put_u32(&out, (uint32_t)job->vertices.count);
    trw_put_u32(&out, (uint32_t)geometry->targets.count);
    if (geometry->lighting)
        trw_put(&out, geometry->lighting, 12);
    if (is_plain)
        put_plain_arrays(job, &out);
    for (size_t target = 0; target < geometry->targets.count; target++)
        put_target(job, target, &out);
    trw_rw_replace_body(job->edit, &geometry->header, trw_buffer_bytes(&out));
}

// ---- Plug-ins ----

static void replace_native_data(const remaker *job)
{
    const trw_rw_geometry *geometry = job->geometry;
    trw_buffer out = {.task = job->task};
    size_t start = trw_rw_begin_chunk(&out, TRW_RW_STRUCT, geometry->native_data.stamp);
    trw_put_u32(&out, TRW_RW_PS2_PLATFORM);
    for (new_piece *piece = job->pieces.items; piece < job->pieces.items + job->pieces.count;
         piece++) {
        const trw_primitive *primitive = piece->primitive;
        piece->order = geometry->is_strips
                           ? trw_rw_make_strip(job->task, primitive)
                           : (trw_rw_indices){primitive->indices, primitive->index_count, 0};
        if (trw_ok(job->task))
            trw_rw_put_chain(&out, piece->pattern_owner, piece->pattern,
                             job->vertices.items + piece->first, piece->order);
    }
    trw_rw_end_chunk(&out, start);
    trw_rw_replace_body(job->edit, &geometry->native_data, trw_buffer_bytes(&out));
}

static void replace_bin_mesh(const remaker *job)
{
    bool is_plain = !trw_rw_is_native(job->geometry);
    trw_buffer out = {.task = job->task};
    trw_put_u32(&out, !is_plain && job->geometry->is_strips);
    trw_put_u32(&out, (uint32_t)job->pieces.count);
    trw_put_u32(&out, 0);
    size_t total = 0;
    for (const new_piece *piece = job->pieces.items; piece < job->pieces.items + job->pieces.count;
         piece++) {
        size_t count = is_plain ? piece->primitive->index_count : piece->order.count;
        trw_put_u32(&out, (uint32_t)count);
        trw_put_u32(&out, piece->material);
        for (size_t i = 0; is_plain && i < count; i++)
            trw_put_u32(&out, (uint32_t)piece->first + piece->primitive->indices[i]);
        total += count;
    }
    trw_patch_u32(&out, 8, (uint32_t)total);
    trw_rw_replace_body(job->edit, &job->geometry->bin_mesh, trw_buffer_bytes(&out));
}

static void put_bones_in_use(const remaker *job, trw_buffer *out)
{
    bool is_used[MOST_BONES] = {[0] = job->vertices.count == 0};
    size_t most = 1;
    for (size_t i = 0; i < job->vertices.count; i++) {
        const trw_influences *own = &job->vertices.items[i].influences;
        for (size_t k = 0; k < TRW_INFLUENCES; k++) {
            is_used[own->joints[k] % MOST_BONES] |= own->weights[k] > 0;
            most = own->weights[k] > 0 ? TRW_MAX(most, k + 1) : most;
        }
    }
    uint8_t list[MOST_BONES];
    size_t count = 0;
    for (size_t bone = 0; bone < job->geometry->skin.bone_count; bone++) {
        if (is_used[bone])
            list[count++] = (uint8_t)bone;
    }
    trw_put(out,
            (uint8_t[]){(uint8_t)job->geometry->skin.bone_count, (uint8_t)count, (uint8_t)most, 0},
            4);
    trw_put(out, list, count);
}

// A skin that was split for a limit on bones is whole afterwards.
static void replace_skin(const remaker *job)
{
    const trw_rw_skin *skin = &job->geometry->skin;
    bool is_plain = !trw_rw_is_native(job->geometry);
    trw_buffer out = {.task = job->task};
    if (!is_plain)
        trw_put(&out, skin->chunk.body.data, NATIVE_HEADER_SIZE);
    if (skin->is_old_form)
        trw_put(&out, skin->counts, 4);
    else
        put_bones_in_use(job, &out);
    for (size_t i = 0; is_plain && i < TRW_INFLUENCES * job->vertices.count; i++)
        trw_put_u8(&out, (uint8_t)job->vertices.items[i / 4].influences.joints[i % 4]);
    for (size_t i = 0; is_plain && i < TRW_INFLUENCES * job->vertices.count; i++)
        trw_put_f32(&out, job->vertices.items[i / 4].influences.weights[i % 4]);
    const uint8_t *matrices = skin->matrices - (skin->matrix_step - TRW_RW_MATRIX_SIZE);
    size_t size = skin->bone_count * skin->matrix_step;
    size_t rest = skin->chunk.body.size - (size_t)(matrices - skin->chunk.body.data) - size;
    size_t unknown = is_plain ? 0 : TRW_MIN(rest, 16);
    trw_put(&out, matrices, size + unknown);
    trw_put_fill(&out, 0, TRW_MIN(rest - unknown, 12));
    if (!is_plain)
        trw_patch_u32(&out, 4, (uint32_t)(out.size - TRW_RW_HEADER_SIZE));
    trw_rw_replace_body(job->edit, &skin->chunk, trw_buffer_bytes(&out));
}

static void replace_night_colors(const remaker *job)
{
    const trw_rw_chunk *chunk = &job->geometry->night_colors;
    if (chunk->body.size < 4 || trw_le32(chunk->body.data) == 0)
        return;
    trw_buffer out = {.task = job->task};
    trw_put(&out, chunk->body.data, 4);
    for (size_t i = 0; i < job->vertices.count; i++)
        trw_put(&out, &job->vertices.items[i].night_color, 4);
    trw_rw_replace_body(job->edit, chunk, trw_buffer_bytes(&out));
}

static void clear_strip_flags(const remaker *job)
{
    const trw_rw_chunk *chunk = &job->geometry->strip_flags;
    trw_buffer out = {.task = job->task};
    size_t start = trw_rw_begin_chunk(&out, chunk->kind, chunk->stamp);
    trw_put_u32(&out, 0);
    trw_rw_end_chunk(&out, start);
    trw_rw_replace_body(job->edit, chunk, trw_buffer_bytes(&out));
}

void trw_rw_remake_geometry(const trw_rw_mesh_edit *edit)
{
    const trw_rw_geometry *geometry = edit->geometry;
    remaker job = {edit, edit->task, .geometry = geometry};
    if (geometry->uv_set_count > TRW_UV_SETS)
        trw_set_failure(
            job.task, TROWEL_REFUSED,
            "it has more UV sets than the model shows, so its faces must stay as they are");
    if (!gather_pieces(&job))
        return;
    if (job.vertices.count > MOST_PLAIN_VERTICES && !trw_rw_is_native(geometry)) {
        trw_set_failure(job.task, TROWEL_REFUSED,
                        "it has %zu vertices, and a geometry holds at most %d", job.vertices.count,
                        MOST_PLAIN_VERTICES);
        return;
    }
    replace_header(&job);
    if (trw_rw_is_native(geometry))
        replace_native_data(&job);
    if (geometry->bin_mesh.kind)
        replace_bin_mesh(&job);
    if (geometry->skin.bone_count > 0)
        replace_skin(&job);
    replace_night_colors(&job);
    if (geometry->strip_flags.kind)
        clear_strip_flags(&job);
}
