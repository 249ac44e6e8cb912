#include "platinum/model.h"

#include <stdlib.h>
#include <string.h>

#include "base/endian.h"

enum { SKINNED = 0x30, SECOND_UV = 0x200, COLORED = 0x10000, LISTS = 4 };

// Fields of the header.
enum {
    BOX = 0x10,
    GROUPS = 0x28,
    BATCHES = 0x30,
    DRAW_LISTS = 0x38,
    BONES = 0x3C,
    BONE_IDS = 0x44,
    BONE_SETS = 0x4C,
    MATERIALS = 0x54,
    TEXTURES = 0x5C,
    MESHES = 0x64,
    CUTTING = 0x6C,
    HEADER_SIZE = 0x80,
};

// Starts a block, and has the field at `pointer` lead to it.
static size_t begin_block(trw_buffer *out, size_t pointer)
{
    trw_put_padding(out, 16);
    trw_patch_u32(out, pointer, (uint32_t)out->size);
    return out->size;
}

static size_t begin_table(trw_buffer *out, size_t pointer, size_t count)
{
    trw_patch_u32(out, pointer + 4, (uint32_t)count);
    return count ? begin_block(out, pointer) : out->size;
}

static void put_vec3(trw_buffer *out, trw_vec3 vector)
{
    trw_put_f32(out, vector.x);
    trw_put_f32(out, vector.y);
    trw_put_f32(out, vector.z);
}

// ---- Geometry ----

// `along` runs from 0 to 1 between the ends, and `around` once about them.
static trw_vec3 point_on(const wmb_shape *shape, float around, float along)
{
    trw_vec3 line = trw_subtract(shape->to, shape->from);
    trw_vec3 axis = trw_normalize(line, (trw_vec3){0, 1, 0});
    trw_vec3 side = trw_normalize(trw_cross(axis, (trw_vec3){0, 0, 1}), (trw_vec3){1, 0, 0});
    trw_vec3 back = trw_cross(axis, side);
    float height = -cosf(along * TRW_PI);
    float width = shape->radius * powf(fmaxf(0, 1 - powf(fabsf(height), shape->squareness)), 0.5F);
    float angle = 2 * TRW_PI * around;
    trw_vec3 outward = trw_add(trw_scale(side, -sinf(angle)),
                               trw_scale(back, cosf(angle) * (1 - shape->flatness)));
    return trw_add(trw_add(shape->from, trw_scale(line, (1 + height) / 2)),
                   trw_scale(outward, width));
}

// For numbers from 0 to 2.
static void put_half(trw_buffer *out, float value)
{
    trw_put_u16(out, (uint16_t)(trw_float_bits(value * 0x1p-112F) >> 13));
}

static uint32_t packed(float value, float scale, unsigned bits)
{
    return (uint32_t)lroundf(value * scale) & ((1U << bits) - 1);
}

static void put_directions(trw_buffer *out, const wmb_shape *shape, float around, float along)
{
    const float step = 0.004F;
    along = fminf(fmaxf(along, 3 * step), 1 - 3 * step);
    trw_vec3 by_u =
        trw_subtract(point_on(shape, around + step, along), point_on(shape, around - step, along));
    trw_vec3 by_v =
        trw_subtract(point_on(shape, around, along - step), point_on(shape, around, along + step));
    trw_vec3 n = trw_normalize(trw_cross(by_v, by_u), (trw_vec3){0, 1, 0});
    trw_vec3 t = trw_normalize(by_u, (trw_vec3){1, 0, 0});
    trw_put_u32(out,
                packed(n.x, 1023, 11) | packed(n.y, 1023, 11) << 11 | packed(n.z, 511, 10) << 22);
    // The last byte is 0 because V falls along cross(normal, tangent).
    trw_put_u32(out, packed(t.x + 1, 127.5F, 8) | packed(t.y + 1, 127.5F, 8) << 8 |
                         packed(t.z + 1, 127.5F, 8) << 16);
}

static void put_vertex(const wmb_design *design, const wmb_shape *shape, float around, float along,
                       trw_buffer *main, trw_buffer *extra)
{
    float share = (1 - cosf(along * TRW_PI)) / 2;
    put_vec3(main, point_on(shape, around, along));
    put_half(main, around);
    put_half(main, 1 - share);
    put_directions(main, shape, around, along);
    if (design->vertex_flags & SKINNED) {
        uint8_t weight = (uint8_t)lroundf(255 * fminf(fmaxf(3 * share - 1, 0), 1));
        trw_put(main, (uint8_t[]){0, 1, 0, 0, (uint8_t)(255 - weight), weight, 0, 0}, 8);
    }
    trw_buffer *rest = (design->vertex_flags & SKINNED) || design->big_endian ? extra : main;
    if (design->vertex_flags & COLORED)
        trw_put(rest, design->big_endian ? "\xFF\xFF\xFA\xF0" : "\xFF\xFA\xF0\xFF", 4);
    if (design->vertex_flags & SECOND_UV) {
        put_half(rest, around / 2);
        put_half(rest, 1 - share);
    }
}

// The same for every shape: clockwise, as seen from outside.
static void put_indices(trw_buffer *out, const wmb_design *design)
{
    uint32_t row = 2 * design->rings + 1;
    for (uint32_t ring = 0; ring < design->rings; ring++) {
        for (uint32_t at = ring * row; at < (ring + 1) * row; at++) {
            const uint32_t corners[] = {at, at + row, at + 1, at + 1, at + row, at + row + 1};
            bool is_last = at + 1 == (ring + 1) * row;
            size_t count = design->has_strips ? 2 : is_last ? 0 : 6;
            for (size_t i = 0; i < count; i++)
                trw_put_u16(out, (uint16_t)corners[i]);
        }
        if (design->has_strips)
            trw_put_u16(out, 0xFFFF);
    }
}

static void put_geometry(trw_buffer *out, const wmb_design *design)
{
    uint32_t row = 2 * design->rings + 1;
    uint32_t vertices = row * (design->rings + 1);
    uint32_t shapes = (uint32_t)design->shape_count;
    trw_buffer extra = {out->task, .big_endian = out->big_endian};
    size_t group = begin_table(out, GROUPS, 1);
    trw_put_fill(out, 0, 28);
    begin_block(out, group);
    for (uint32_t i = 0; i < shapes * vertices; i++) {
        uint32_t ring = i % vertices / row;
        put_vertex(design, &design->shapes[i / vertices], (float)(i % row) / (float)(row - 1),
                   (float)ring / (float)design->rings, out, &extra);
    }
    if (extra.size)
        begin_block(out, group + 4);
    trw_put(out, extra.data, extra.size);
    size_t start = begin_block(out, group + 20);
    for (uint32_t i = 0; i < shapes; i++)
        put_indices(out, design);
    uint32_t indices = (uint32_t)(out->size - start) / 2 / TRW_MAX(shapes, 1);
    trw_patch_u32(out, group + 16, shapes * vertices);
    trw_patch_u32(out, group + 24, shapes * indices);

    begin_table(out, BATCHES, shapes);
    for (uint32_t i = 0; i < shapes; i++) {
        const uint32_t batch[] = {0, i * vertices, i * indices, vertices, indices};
        for (size_t k = 0; k < TRW_COUNT(batch); k++)
            trw_put_u32(out, batch[k]);
    }
}

static void put_draws(trw_buffer *out, const wmb_design *design)
{
    size_t directory = begin_block(out, DRAW_LISTS);
    trw_put_fill(out, 0, 8 * LISTS);
    for (size_t list = 0; list < LISTS; list++) {
        size_t start = begin_block(out, directory + 8 * list);
        for (uint16_t i = 0; i < (uint16_t)design->shape_count; i++) {
            if (design->shapes[i].list != list)
                continue;
            trw_put_u32(out, i);
            trw_put_u32(out, design->shapes[i].mesh);
            trw_put_u16(out, design->shapes[i].material);
            trw_put_u16(out, design->vertex_flags & SKINNED ? i : 0xFFFF);
            trw_put(out, "\0\1\0\0", 4);
        }
        trw_patch_u32(out, directory + 8 * list + 4, (uint32_t)(out->size - start) / 16);
    }
}

// ---- The other tables ----

static void put_bones(trw_buffer *out, const wmb_design *design)
{
    uint16_t index_of_id[16];
    for (size_t id = 0; id < 16; id++)
        index_of_id[id] = 0xFFF;
    begin_table(out, BONES, design->bone_count);
    for (size_t i = 0; i < design->bone_count; i++) {
        const wmb_bone *bone = &design->bones[i];
        index_of_id[bone->id] = (uint16_t)i;
        trw_put_u16(out, bone->id);
        trw_put_u16(out, (uint16_t)i);
        trw_put_u16(out, (uint16_t)bone->parent);
        trw_put_u16(out, 0);
        trw_vec3 parent = bone->parent < 0 ? (trw_vec3){0} : design->bones[bone->parent].position;
        put_vec3(out, trw_subtract(bone->position, parent));
        put_vec3(out, bone->position);
    }
    begin_table(out, BONE_IDS, 3 * 16 * 2);
    for (uint16_t next = 16; next <= 32; next += 16) {
        trw_put_u16(out, next);
        trw_put_fill(out, 0xFF, 15 * 2);
    }
    for (size_t id = 0; id < 16; id++)
        trw_put_u16(out, index_of_id[id]);

    size_t set_count = design->vertex_flags & SKINNED ? design->shape_count : 0;
    size_t sets = begin_table(out, BONE_SETS, set_count);
    for (size_t i = 0; i < set_count; i++)
        trw_put(out, "\0\0\0\0\2\0\0\0", 8);
    for (size_t i = 0; i < set_count; i++) {
        begin_block(out, sets + 8 * i);
        trw_put(out, design->shapes[i].bones, 2);
    }
}

static void put_materials(trw_buffer *out, const wmb_design *design)
{
    trw_buffer textures = {out->task, .big_endian = out->big_endian};
    size_t record = begin_table(out, MATERIALS, design->material_count);
    trw_put_fill(out, 0, 24 * design->material_count);
    for (size_t i = 0; i < design->material_count; i++, record += 24) {
        const wmb_material *material = &design->materials[i];
        begin_block(out, record);
        trw_put(out, material->shader, strlen(material->shader) + 1);
        size_t start = begin_block(out, record + 4);
        const uint32_t bindings[][2] = {
            {7, material->occlusion}, {0, material->color}, {2, material->normal}};
        for (size_t k = 0; k < TRW_COUNT(bindings); k++) {
            if (!bindings[k][1])
                continue;
            trw_put_u32(out, bindings[k][0]);
            trw_put_u32(out, (uint32_t)textures.size / 8);
            trw_put_u32(&textures, 0);
            trw_put_u32(&textures, bindings[k][1]);
        }
        trw_patch_u16(out, record + 16, 8);
        trw_patch_u16(out, record + 18, (uint16_t)((out->size - start) / 8));
        trw_patch_u16(out, record + 22, 4);
        begin_block(out, record + 12);
        put_vec3(out, (trw_vec3){0.5F, 0.5F, 0.5F});
        trw_put_f32(out, -1);
    }
    begin_table(out, TEXTURES, textures.size / 8);
    trw_put(out, textures.data, textures.size);
}

// The box of one mesh, or of them all if there is no such mesh.
static void patch_box(trw_buffer *out, size_t at, const wmb_design *design, size_t mesh)
{
    float low[3] = {1e9F, 1e9F, 1e9F};
    float high[3] = {-1e9F, -1e9F, -1e9F};
    for (size_t i = 0; i < design->shape_count; i++) {
        const wmb_shape *shape = &design->shapes[i];
        const float ends[] = {shape->from.x, shape->from.y, shape->from.z,
                              shape->to.x,   shape->to.y,   shape->to.z};
        for (size_t k = 0; k < 6 && (shape->mesh == mesh || mesh >= design->mesh_count); k++) {
            low[k % 3] = fminf(low[k % 3], ends[k] - shape->radius);
            high[k % 3] = fmaxf(high[k % 3], ends[k] + shape->radius);
        }
    }
    for (size_t k = 0; k < 3; k++) {
        trw_patch_u32(out, at + 4 * k, trw_float_bits((high[k] + low[k]) / 2));
        trw_patch_u32(out, at + 12 + 4 * k, trw_float_bits((high[k] - low[k]) / 2));
    }
}

// The mesh's positions in a draw list; after the last list, its materials.
static void put_mesh_list(trw_buffer *out, const wmb_design *design, size_t mesh, size_t list)
{
    uint16_t position = 0;
    unsigned listed_materials = 0;
    for (size_t i = 0; i < design->shape_count; i++) {
        const wmb_shape *shape = &design->shapes[i];
        if (shape->mesh == mesh && shape->list == list)
            trw_put_u16(out, position);
        if (shape->list == list)
            position++;
        if (shape->mesh == mesh && list == LISTS && !(listed_materials >> shape->material & 1)) {
            trw_put_u16(out, shape->material);
            listed_materials |= 1U << shape->material;
        }
    }
}

static void put_meshes(trw_buffer *out, const wmb_design *design)
{
    size_t record = begin_table(out, MESHES, design->mesh_count);
    trw_put_fill(out, 0, 68 * design->mesh_count);
    for (size_t mesh = 0; mesh < design->mesh_count; mesh++, record += 68) {
        begin_block(out, record);
        trw_put(out, design->meshes[mesh], strlen(design->meshes[mesh]) + 1);
        patch_box(out, record + 4, design, mesh);
        for (size_t list = 0; list <= LISTS; list++) {
            size_t start = begin_block(out, record + 28 + 8 * list);
            put_mesh_list(out, design, mesh, list);
            trw_patch_u32(out, record + 32 + 8 * list, (uint32_t)(out->size - start) / 2);
        }
    }
}

trw_bytes make_wmb(trw_task *task, const wmb_design *design)
{
    trw_buffer out = {task, .big_endian = design->big_endian};
    trw_put_text(&out, "WMB4");
    trw_put_u32(&out, design->big_endian ? UINT32_MAX : 0);
    trw_put_u32(&out, design->vertex_flags);
    trw_put_u16(&out, design->has_strips);
    trw_put_u16(&out, 0xFFFF);
    trw_put_fill(&out, 0, HEADER_SIZE - BOX);
    patch_box(&out, BOX, design, design->mesh_count);
    put_geometry(&out, design);
    put_draws(&out, design);
    put_bones(&out, design);
    put_materials(&out, design);
    put_meshes(&out, design);
    if (design->has_cutting_data) {
        begin_block(&out, CUTTING);
        trw_put_fill(&out, 0, 9 * 8);
    }
    return trw_buffer_bytes(&out);
}

// ---- Rooms ----

trw_bytes make_scr(trw_task *task, const placement *places, size_t count, bool big_endian)
{
    trw_buffer out = {task, .big_endian = big_endian};
    trw_put(&out, "SCR", 4);
    trw_put_u16(&out, 6);
    trw_put_u16(&out, (uint16_t)count);
    trw_put_u32(&out, 16);
    trw_put_fill(&out, 0, 4 + 4 * count);
    for (size_t i = 0; i < count; i++) {
        const placement *place = &places[i];
        size_t entry = begin_block(&out, 16 + 4 * i);
        trw_put_u32(&out, 0);
        trw_put_text(&out, place->name);
        trw_put_fill(&out, 0, 64 - strlen(place->name));
        put_vec3(&out, place->position);
        put_vec3(&out, (trw_vec3){0, 2 * TRW_PI * place->turn, 0});
        put_vec3(&out, (trw_vec3){place->scale, place->scale, place->scale});
        trw_put_fill(&out, 0xFF, 36);
        trw_put_padding(&out, 0x80);
        begin_block(&out, entry);
        trw_put(&out, place->model.data, place->model.size);
        trw_put_padding(&out, 0x20);
    }
    return trw_buffer_bytes(&out);
}

// Each placement is a kind with one instance.
trw_bytes make_ly2(trw_task *task, const placement *places, size_t count, bool big_endian)
{
    trw_buffer out = {task, .big_endian = big_endian};
    trw_put(&out, "LY2\0\0\0\0", 8);
    trw_put_u32(&out, (uint32_t)count);
    trw_put_u64(&out, 0);
    for (size_t i = 0; i < count; i++) {
        trw_put_u64(&out, 0);
        trw_put(&out, places[i].name, 2);
        trw_put_u16(&out, (uint16_t)strtoul(places[i].name + 2, NULL, 16));
        trw_put_u32(&out, (uint32_t)(20 + 20 * count + 40 * i));
        trw_put_u32(&out, 1);
    }
    for (const placement *place = places; place < places + count; place++) {
        put_vec3(&out, place->position);
        put_vec3(&out, (trw_vec3){place->scale, place->scale, place->scale});
        trw_put_u32(&out, 0);
        trw_put_u8(&out, (uint8_t)lroundf(256 * place->turn));
        trw_put_fill(&out, 0, 11);
    }
    return trw_buffer_bytes(&out);
}
