#include "format/platinum/wmb_encode.h"

#include "asset/srgb.h"

// ---- Vertices ----

enum { LARGEST_HALF = 0x7BFF };

static void set_word(uint8_t *at, uint32_t word, bool big_endian)
{
    (big_endian ? trw_set_be32 : trw_set_le32)(at, word);
}

static void set_half(uint8_t *at, float value, bool big_endian)
{
    uint32_t bits = trw_float_bits(value * 0x1p-112F);
    uint32_t size = TRW_MIN(((bits & INT32_MAX) + (1 << 12)) >> 13, LARGEST_HALF);
    (big_endian ? trw_set_be16 : trw_set_le16)(at, (uint16_t)(bits >> 31 << 15 | size));
}

static void set_uv(uint8_t *at, trw_vec2 uv, bool big_endian)
{
    set_half(at, uv.x, big_endian);
    set_half(at + 2, uv.y, big_endian);
}

static uint32_t signed_field(float value, unsigned bits)
{
    long most = (1L << (bits - 1)) - 1;
    return (uint32_t)lroundf(value * (float)most) & ((1U << bits) - 1);
}

static uint32_t biased_byte(float value)
{
    return (uint32_t)lroundf((value + 1) * 127.5F) & 255;
}

static void set_color(uint8_t *at, trw_vec4 linear, bool keeps_alpha, bool big_endian)
{
    trw_color color = trw_srgb_color(linear);
    memcpy(at + big_endian, &color, 3);
    if (!keeps_alpha)
        at[big_endian ? 0 : 3] = color.alpha;
}

static bool differs(const void *items, size_t index, const void *old_items, size_t old_index,
                    size_t size)
{
    return items &&
           (!old_items || memcmp((const uint8_t *)items + index * size,
                                 (const uint8_t *)old_items + old_index * size, size) != 0);
}

void trw_wmb_encode_vertex(const trw_wmb_vertex_format *format, trw_vertex vertex, trw_vertex old,
                           uint8_t *const streams[TRW_WMB_STREAMS])
{
    static const trw_primitive nothing = {0};
    const trw_primitive *now = vertex.primitive;
    const trw_primitive *before = old.primitive ? old.primitive : &nothing;
    size_t i = vertex.index;
    bool big_endian = format->big_endian;
    uint8_t *at = streams[TRW_WMB_MAIN];
#define IS_NEW(array) differs(now->array, i, before->array, old.index, sizeof *now->array)
    if (IS_NEW(positions)) {
        set_word(at, trw_float_bits(now->positions[i].x), big_endian);
        set_word(at + 4, trw_float_bits(now->positions[i].y), big_endian);
        set_word(at + 8, trw_float_bits(now->positions[i].z), big_endian);
    }
    if (IS_NEW(uvs[0]))
        set_uv(at + TRW_WMB_UV_AT, now->uvs[0][i], big_endian);
    if (IS_NEW(normals)) {
        trw_vec3 n = now->normals[i];
        set_word(at + TRW_WMB_NORMAL_AT,
                 signed_field(n.x, 11) | signed_field(n.y, 11) << 11 | signed_field(n.z, 10) << 22,
                 big_endian);
    }
    if (IS_NEW(tangents)) {
        trw_vec4 t = now->tangents[i];
        set_word(at + TRW_WMB_TANGENT_AT,
                 biased_byte(t.x) | biased_byte(t.y) << 8 | biased_byte(t.z) << 16 |
                     biased_byte(-t.w) << 24,
                 big_endian);
    }
    if (format->second_uv.exists && IS_NEW(uvs[1]))
        set_uv(streams[format->second_uv.stream] + format->second_uv.offset, now->uvs[1][i],
               big_endian);
    uint8_t *color = streams[format->color.stream] + format->color.offset;
    if (format->color.exists && IS_NEW(colors))
        set_color(color, now->colors[i],
                  before->colors && before->colors[old.index].w == now->colors[i].w, big_endian);
    else if (format->color.exists && !old.primitive)
        memset(color, 255, sizeof(trw_color));
#undef IS_NEW
}

// ---- Weights ----

// Rounding the running sum, and not each weight, leaves nothing over.
trw_wmb_weights trw_wmb_round_weights(const trw_wmb *wmb, const trw_influences *influences)
{
    float weights[TRW_INFLUENCES];
    float total = 0;
    for (size_t k = 0; k < TRW_INFLUENCES; k++) {
        weights[k] = influences->joints[k] != wmb->bones.count ? influences->weights[k] : 0;
        total += weights[k];
    }
    trw_wmb_weights rounded = {0};
    float sum = 0;
    int given = 0;
    for (size_t k = 0, used = 0; k < TRW_INFLUENCES && total > 0; k++) {
        sum += weights[k];
        int share = (int)lroundf(sum / total * 255) - given;
        given += share;
        if (share > 0) {
            // The joint after the model's bones is the root, and those after that are new bones.
            uint16_t joint = influences->joints[k];
            rounded.bones[used] = joint > wmb->bones.count ? joint - 1 : joint;
            rounded.shares[used++] = (uint8_t)share;
        }
    }
    return rounded;
}

bool trw_wmb_encode_weights(const trw_wmb_weights *weights, trw_bytes set, uint8_t *out)
{
    memset(out, 0, TRW_INFLUENCES);
    memcpy(out + TRW_INFLUENCES, weights->shares, TRW_INFLUENCES);
    for (size_t k = 0; k < TRW_INFLUENCES && weights->shares[k]; k++) {
        while (out[k] < set.size && set.data[out[k]] != weights->bones[k])
            out[k]++;
        if (out[k] == set.size)
            return false;
    }
    return true;
}

// ---- Pieces ----

// A piece looks past this many triangles that do not fit, so that time grows with the mesh alone.
enum { PATIENCE = 4096 };

typedef struct splitter {
    trw_task *task;
    const trw_primitive *primitive;
    const trw_wmb_weights *weights;
    uint32_t *places; // for each vertex: one more than its place in the piece, or 0
} splitter;

static bool take_bones(const splitter *work, const uint32_t *corners, trw_wmb_piece *piece)
{
    size_t count = piece->bone_count;
    for (size_t i = 0; work->weights && i < 3; i++) {
        const trw_wmb_weights *weights = &work->weights[corners[i]];
        for (size_t k = 0; k < TRW_INFLUENCES && weights->shares[k]; k++) {
            if (memchr(piece->bones, weights->bones[k], count))
                continue;
            if (count == TRW_WMB_SET_BONES)
                return false;
            piece->bones[count++] = (uint8_t)weights->bones[k];
        }
    }
    piece->bone_count = count;
    return true;
}

static bool take_triangle(const splitter *work, uint32_t triangle, trw_wmb_piece *piece)
{
    const uint32_t *corners = work->primitive->indices + 3 * (size_t)triangle;
    size_t new_count = 0;
    for (size_t i = 0; i < 3; i++)
        new_count += work->places[corners[i]] == 0;
    if (piece->vertices.count + new_count > TRW_WMB_BATCH_VERTICES ||
        !take_bones(work, corners, piece))
        return false;
    for (size_t i = 3; i > 0; i--) {
        uint32_t vertex = corners[i % 3];
        if (!work->places[vertex] && trw_append(work->task, &piece->vertices, vertex))
            work->places[vertex] = (uint32_t)piece->vertices.count;
        trw_append(work->task, &piece->indices, (uint16_t)(work->places[vertex] - 1));
    }
    return true;
}

trw_wmb_pieces trw_wmb_split(trw_task *task, const trw_primitive *primitive,
                             const trw_wmb_weights *weights)
{
    splitter work = {task, primitive, weights, trw_new(task, uint32_t, primitive->vertex_count)};
    size_t count = primitive->index_count / 3;
    uint32_t *waiting = trw_new(task, uint32_t, count);
    for (uint32_t i = 0; waiting && i < count; i++)
        waiting[i] = i;
    trw_wmb_pieces pieces = {0};
    for (size_t first = 0; waiting && work.places && first < count && trw_ok(task);) {
        trw_wmb_piece piece = {0};
        size_t passed = 0;
        size_t next = first;
        for (; next < count && passed < PATIENCE; next++) {
            if (!take_triangle(&work, waiting[next], &piece))
                waiting[first + passed++] = waiting[next];
        }
        memmove(waiting + next - passed, waiting + first, passed * sizeof *waiting);
        first = next - passed;
        for (size_t i = 0; i < piece.vertices.count; i++)
            work.places[piece.vertices.items[i]] = 0;
        trw_append(task, &pieces, piece);
    }
    return pieces;
}
