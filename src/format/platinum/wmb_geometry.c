#include "format/platinum/wmb_geometry.h"

#include <inttypes.h>

#include "asset/srgb.h"
#include "base/map.h"

// ---- Parts ----

static const char *part_name(trw_task *task, trw_map *taken, const char *name, size_t list)
{
    static const char *const suffixes[TRW_WMB_LISTS] = {"", "_lod1", "_lod2", "_shadow"};
    const char *plain = trw_format_text(task, "%s%s", *name ? name : "mesh", suffixes[list]);
    uint64_t key = trw_hash_ignoring_case(plain);
    size_t earlier = trw_map_add(task, taken, key, 0);
    trw_map_set(task, taken, key, earlier + 1);
    return earlier ? trw_format_text(task, "%s~%zu", plain, earlier + 1) : plain;
}

trw_wmb_parts trw_wmb_list_parts(trw_task *task, const trw_wmb *wmb, bool all_lods,
                                 const char *scenery_name)
{
    trw_wmb_parts parts = {0};
    trw_map taken = {0};
    size_t mesh_count = wmb->mesh_names.count;
    for (size_t list = 0; list < (all_lods ? TRW_WMB_LISTS : 1); list++) {
        const trw_wmb_draws *draws = &wmb->lists[list];
        trw_wmb_part *of_mesh = trw_new(task, trw_wmb_part, mesh_count);
        for (uint32_t i = 0; of_mesh && i < draws->count; i++)
            trw_append(task, &of_mesh[draws->items[i].mesh].draws, i);
        for (uint32_t mesh = 0; of_mesh && mesh < mesh_count; mesh++) {
            trw_wmb_part part = of_mesh[mesh];
            if (part.draws.count == 0)
                continue;
            const char *name = wmb->mesh_names.items[mesh];
            if (scenery_name && strcmp(name, "SCR_MESH") == 0)
                name = scenery_name;
            part.name = part_name(task, &taken, name, list);
            part.list = list;
            part.mesh = mesh;
            trw_append(task, &parts, part);
        }
    }
    return parts;
}

// ---- Vertices ----

static uint32_t word_at(const uint8_t *at, bool big_endian)
{
    return big_endian ? trw_be32(at) : trw_le32(at);
}

// Moved into a float's fields, a half is too small by the difference of the exponents' biases.
static float half_at(const uint8_t *at, bool big_endian)
{
    uint32_t half = big_endian ? trw_be16(at) : trw_le16(at);
    return trw_float_from_bits((half & 0x8000) << 16 | (half & 0x7FFF) << 13) * 0x1p112F;
}

static trw_vec2 uv_at(const uint8_t *at, bool big_endian)
{
    return (trw_vec2){half_at(at, big_endian), half_at(at + 2, big_endian)};
}

static float signed_field(uint32_t word, unsigned shift, unsigned bits)
{
    int32_t sign = 1 << (bits - 1);
    int32_t field = (int32_t)(word >> shift & ((1U << bits) - 1));
    return (float)((field ^ sign) - sign) / (float)(sign - 1);
}

static float biased_byte(uint32_t word, unsigned shift)
{
    return (float)(word >> shift & 255) / 127.5F - 1;
}

static void decode_common(const uint8_t *at, bool big_endian, trw_primitive *out, size_t i)
{
    out->positions[i] = (trw_vec3){trw_float_from_bits(word_at(at, big_endian)),
                                   trw_float_from_bits(word_at(at + 4, big_endian)),
                                   trw_float_from_bits(word_at(at + 8, big_endian))};
    out->uvs[0][i] = uv_at(at + TRW_WMB_UV_AT, big_endian);
    uint32_t normal = word_at(at + TRW_WMB_NORMAL_AT, big_endian);
    out->normals[i] = (trw_vec3){signed_field(normal, 0, 11), signed_field(normal, 11, 11),
                                 signed_field(normal, 22, 10)};
    // The sign turns over along with the green of the normal maps.
    uint32_t tangent = word_at(at + TRW_WMB_TANGENT_AT, big_endian);
    out->tangents[i] = (trw_vec4){biased_byte(tangent, 0), biased_byte(tangent, 8),
                                  biased_byte(tangent, 16), -biased_byte(tangent, 24)};
}

static trw_vec4 color_at(const uint8_t *at, bool big_endian)
{
    const uint8_t *rgb = big_endian ? at + 1 : at;
    return trw_linear_color((trw_color){rgb[0], rgb[1], rgb[2], at[big_endian ? 0 : 3]});
}

static const uint8_t *attribute_at(const trw_wmb_group *group, trw_wmb_place place, size_t vertex)
{
    return group->streams[place.stream] + vertex * group->format.strides[place.stream] +
           place.offset;
}

static bool decode_vertices(trw_task *task, const trw_wmb_group *group, size_t first,
                            trw_primitive *out)
{
    const trw_wmb_vertex_format *format = &group->format;
    size_t count = out->vertex_count;
    out->positions = trw_new(task, trw_vec3, count);
    out->normals = trw_new(task, trw_vec3, count);
    out->tangents = trw_new(task, trw_vec4, count);
    out->uvs[0] = trw_new(task, trw_vec2, count);
    out->uvs[1] = format->second_uv.exists ? trw_new(task, trw_vec2, count) : NULL;
    out->colors = format->color.exists ? trw_new(task, trw_vec4, count) : NULL;
    if (!trw_ok(task))
        return false;
    bool big_endian = format->big_endian;
    for (size_t i = 0; i < count; i++) {
        decode_common(attribute_at(group, (trw_wmb_place){0}, first + i), big_endian, out, i);
        if (out->uvs[1])
            out->uvs[1][i] = uv_at(attribute_at(group, format->second_uv, first + i), big_endian);
        if (out->colors)
            out->colors[i] = color_at(attribute_at(group, format->color, first + i), big_endian);
    }
    return true;
}

static bool decode_influences(trw_task *task, const trw_wmb *wmb, const trw_wmb_draw *draw,
                              trw_primitive *out)
{
    const trw_wmb_batch *batch = &wmb->batches.items[draw->batch];
    const trw_wmb_group *group = &wmb->groups.items[batch->group];
    uint16_t rigid = (uint16_t)TRW_MIN(wmb->rigid_bone, wmb->bones.count);
    out->influences = trw_new(task, trw_influences, out->vertex_count);
    for (size_t i = 0; out->influences && i < out->vertex_count; i++) {
        trw_influences *vertex = &out->influences[i];
        vertex->joints[0] = rigid; // which a vertex with no weight at all follows
        if (draw->bone_set == TRW_WMB_NO_SET)
            continue;
        trw_bytes set = wmb->bone_sets.items[draw->bone_set];
        const uint8_t *joints = attribute_at(group, group->format.skin, batch->first_vertex + i);
        const uint8_t *weights = joints + TRW_INFLUENCES;
        for (size_t k = 0; k < TRW_INFLUENCES; k++) {
            if (weights[k] == 0)
                continue;
            if (joints[k] >= set.size || set.data[joints[k]] >= wmb->bones.count)
                return trw_fail(task, TROWEL_BROKEN,
                                "joint %u at 0x%tx leads to no bone through bone set %u", joints[k],
                                joints + k - wmb->file.data, draw->bone_set);
            vertex->joints[k] = set.data[joints[k]];
            vertex->weights[k] = weights[k];
        }
    }
    return trw_ok(task);
}

// ---- Triangles ----

// The game's front faces are clockwise.
static void add_triangle(trw_primitive *out, uint32_t a, uint32_t b, uint32_t c)
{
    if (a == b || b == c || a == c)
        return;
    memcpy(out->indices + out->index_count, (uint32_t[]){a, c, b}, 3 * sizeof a);
    out->index_count += 3;
}

static bool decode_triangles(trw_task *task, const trw_wmb *wmb, const trw_wmb_batch *batch,
                             trw_primitive *out)
{
    const uint8_t *at = wmb->groups.items[batch->group].indices + 2 * (size_t)batch->first_index;
    out->indices =
        trw_new(task, uint32_t, (uint64_t)batch->index_count * (wmb->has_strips ? 3 : 1));
    uint32_t older = 0;
    uint32_t old = 0;
    size_t run = 0;
    for (size_t i = 0; out->indices && i < batch->index_count; i++, at += 2) {
        uint32_t index = (uint32_t)trw_number_at(at, 2, wmb->file.big_endian);
        if (wmb->has_strips && index == TRW_WMB_END_OF_STRIP) {
            run = 0;
            continue;
        }
        if (index >= batch->vertex_count)
            return trw_fail(task, TROWEL_BROKEN,
                            "index %" PRIu32 " at 0x%tx is past its %" PRIu32
                            " vertices; the file may be damaged",
                            index, at - wmb->file.data, batch->vertex_count);
        run++;
        if (wmb->has_strips && run > 3 && run % 2 == 0)
            add_triangle(out, old, older, index);
        else if (wmb->has_strips ? run >= 3 : run % 3 == 0)
            add_triangle(out, older, old, index);
        older = old;
        old = index;
    }
    return trw_ok(task);
}

bool trw_wmb_decode_draw(trw_task *task, const trw_wmb *wmb, const trw_wmb_draw *draw,
                         bool with_skin, trw_primitive *primitive)
{
    const trw_wmb_batch *batch = &wmb->batches.items[draw->batch];
    *primitive = (trw_primitive){.material = TRW_NONE, .vertex_count = batch->vertex_count};
    if (decode_triangles(task, wmb, batch, primitive) &&
        decode_vertices(task, &wmb->groups.items[batch->group], batch->first_vertex, primitive) &&
        with_skin)
        decode_influences(task, wmb, draw, primitive);
    return trw_prefix_failure(task, "batch %" PRIu32, draw->batch);
}
