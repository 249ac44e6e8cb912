// The items that place, collide and move.

#include <string.h>

#include "twinsanity/items.h"

enum { ONE = 4096, NOTHING = 3, NO_JOINT = 0xFF };

void twin_put_point(trw_buffer *out, trw_vec3 point, float w)
{
    const float values[] = {0 - point.x, point.y, point.z, w};
    for (size_t i = 0; i < TRW_COUNT(values); i++)
        trw_put_f32(out, values[i]);
}

void twin_put_matrix(trw_buffer *out, const trw_matrix *matrix)
{
    for (size_t i = 0; i < 4; i++) {
        trw_vec3 column = {matrix->m[4 * i], matrix->m[4 * i + 1], matrix->m[4 * i + 2]};
        twin_put_point(out, trw_scale(column, i == 0 ? -1 : 1), i == 3 ? 1 : 0);
    }
}

void twin_put_text(trw_buffer *out, const char *text)
{
    trw_put_u32(out, (uint32_t)strlen(text));
    trw_put_text(out, text);
}

static void put_shift(trw_buffer *out, trw_vec3 offset)
{
    trw_transform transform = TRW_NO_TRANSFORM;
    transform.translation = offset;
    trw_matrix matrix = trw_matrix_from(transform);
    twin_put_matrix(out, &matrix);
}

// The mirror makes the highest X the lowest.
static void put_box(trw_buffer *out, const trw_vec3 box[2])
{
    float radius = trw_length(trw_subtract(box[1], box[0])) / 2;
    twin_put_point(out, (trw_vec3){box[1].x, box[0].y, box[0].z}, radius);
    twin_put_point(out, (trw_vec3){box[0].x, box[1].y, box[1].z}, 1);
}

static void put_empty_hull(trw_buffer *out)
{
    trw_put_fill(out, 0, 26);
}

// ---- Scenery ----

static void put_node(trw_buffer *out, const twin_placement *placements, size_t count, bool of_lods)
{
    static const trw_vec3 cell[] = {{-32, -32, -32}, {32, 32, 32}};
    trw_buffer boxes = {.task = out->task};
    trw_buffer ids = boxes;
    trw_buffer matrices = boxes;
    for (const twin_placement *each = placements; each < placements + count; each++) {
        if (each->is_lod != of_lods)
            continue;
        put_box(&boxes, each->box);
        trw_put_u32(&ids, each->id);
        twin_put_matrix(&matrices, &each->matrix);
    }
    trw_put_u32(out, 0x1613);
    trw_put_u32(out, (uint32_t)(ids.size / 4) << (of_lods ? 16 : 0));
    trw_put(out, boxes.data, boxes.size);
    trw_put(out, ids.data, ids.size);
    trw_put(out, matrices.data, matrices.size);
    twin_put_point(out, (trw_vec3){0}, 1);
    put_box(out, cell);
    twin_put_point(out, (trw_vec3){-32, 32, 32}, 1);
    trw_put_fill(out, 0, 16);
}

trw_bytes twin_scenery(trw_task *task, const char *path, uint32_t sky,
                       const twin_placement *placements, size_t count)
{
    trw_buffer out = {.task = task};
    trw_put_u32(&out, 0x30000);
    twin_put_text(&out, path);
    trw_put_u32(&out, 0);
    trw_put_u32(&out, 0x160A);
    trw_put_u8(&out, 0);
    trw_put_u32(&out, sky);

    // One ambient light
    trw_put_fill(&out, 0, 8);
    trw_put_fill(&out, 0xCD, 1016);
    trw_put_u32(&out, 1);
    trw_put_u32(&out, 1);
    trw_put_fill(&out, 0, 12 + 4);
    for (size_t i = 0; i < 5; i++)
        trw_put_f32(&out, 1);
    trw_put_fill(&out, 0, 48);

    trw_put_u32(&out, 1);
    put_node(&out, placements, count, false);
    for (size_t i = 0; i < 8; i++)
        trw_put_u32(&out, i == 5 ? 0x1605 : NOTHING);
    put_node(&out, placements, count, true);
    return trw_buffer_bytes(&out);
}

static void put_block_header(trw_buffer *out, uint32_t tracks, uint32_t channels,
                             uint32_t constants, uint32_t frame_width, uint16_t frame_count)
{
    trw_put_u32(out, tracks | channels << 7 | constants << 11 | frame_width << 22);
    trw_put_u16(out, frame_count);
}

static float phase_of(size_t frame, size_t frame_count)
{
    return 2 * TRW_PI * (float)frame / (float)(frame_count - 1);
}

// Position, angles and size, in the game's space.
static void channels_of(twin_pose pose, float out[7])
{
    const float values[] = {-pose.position.x, pose.position.y, pose.position.z, pose.angles.x,
                            -pose.angles.y,   -pose.angles.z,  pose.size};
    memcpy(out, values, sizeof values);
}

trw_bytes twin_moving_scenery(trw_task *task, twin_placement piece, uint16_t frame_count,
                              twin_pose (*pose_at)(float phase))
{
    trw_buffer out = {.task = task};
    trw_put_u32(&out, 0x10009);
    trw_put_u16(&out, 1);
    trw_put_u64(&out, 1ULL << 32);
    put_empty_hull(&out);
    trw_put_u32(&out, frame_count);
    put_block_header(&out, 1, 7, 0, 7, frame_count);
    trw_put_u64(&out, 0x770);
    for (size_t frame = 0; frame < frame_count; frame++) {
        float values[7];
        channels_of(pose_at(phase_of(frame, frame_count)), values);
        for (size_t i = 0; i < TRW_COUNT(values); i++)
            trw_put_f32(&out, values[i]);
    }
    trw_put_u8(&out, piece.is_lod);
    trw_put_u32(&out, piece.id);
    put_box(&out, piece.box);
    return trw_buffer_bytes(&out);
}

trw_bytes twin_link(trw_task *task, const char *path, trw_vec3 offset)
{
    trw_buffer out = {.task = task};
    trw_put_u32(&out, 1);
    trw_put_u32(&out, 1);
    twin_put_text(&out, path);
    trw_put_u32(&out, 0x80001);
    put_shift(&out, trw_scale(offset, -1));
    put_shift(&out, offset);
    trw_put_fill(&out, 0, 64 + 4);
    put_empty_hull(&out);
    return trw_buffer_bytes(&out);
}

trw_bytes twin_collision(trw_task *task, const twin_sheet *ground, float shore)
{
    trw_buffer out = {.task = task};
    uint64_t columns = ground->columns;
    uint32_t vertex_count = (uint32_t)(columns * ground->rows);
    uint32_t count = 2 * (uint32_t)((columns - 1) * (ground->rows - 1));
    const uint32_t header[] = {0xBB9, 1, 1, count, vertex_count};
    for (size_t i = 0; i < TRW_COUNT(header); i++)
        trw_put_u32(&out, header[i]);
    for (size_t i = 0; i < 8; i++) { // one leaf, which holds everything
        if (i % 4 == 3)
            trw_put_u32(&out, ~0U);
        else
            trw_put_f32(&out, i < 4 ? -32 : 32);
    }
    trw_put_u64(&out, count);
    for (uint64_t at = 0; at + columns < vertex_count; at++) {
        uint64_t surface = (uint64_t)(ground->vertices[at].position.y < shore ? 7 : 2) << 54;
        if (at % columns == columns - 1)
            continue;
        trw_put_u64(&out, at | (at + columns) << 18 | (at + 1) << 36 | surface);
        trw_put_u64(&out, (at + 1) | (at + columns) << 18 | (at + columns + 1) << 36 | surface);
    }
    for (size_t i = 0; i < vertex_count; i++)
        twin_put_point(&out, ground->vertices[i].position, 1);
    return trw_buffer_bytes(&out);
}

// ---- Objects ----

trw_bytes twin_instance(trw_task *task, uint16_t object, trw_vec3 position, float turn)
{
    trw_buffer out = {.task = task};
    twin_put_point(&out, position, 1);
    trw_put_u32(&out, 0);
    trw_put_u32(&out, (uint32_t)lroundf(-turn * 32768 / TRW_PI));
    trw_put_fill(&out, 0, 4 + 3 * 12);
    trw_put_u16(&out, object);
    trw_put_u32(&out, ~0U);
    trw_put_fill(&out, 0, 8 + 3 * 4);
    return trw_buffer_bytes(&out);
}

static trw_vec3 from_parent(const twin_rig *rig, size_t joint)
{
    const twin_joint *own = &rig->joints[joint];
    return joint ? trw_subtract(own->position, rig->joints[own->parent].position) : own->position;
}

static void put_joint(trw_buffer *out, const twin_rig *rig, uint32_t index)
{
    uint32_t children = 0;
    for (size_t i = 0; i < rig->joint_count; i++)
        children += rig->joints[i].parent == index;
    const uint32_t words[] = {NO_JOINT, index, rig->joints[index].parent, children, 0};
    for (size_t i = 0; i < TRW_COUNT(words); i++)
        trw_put_u32(out, words[i]);
    twin_put_point(out, from_parent(rig, index), 1);
    twin_put_point(out, rig->joints[index].position, 1);
    for (size_t i = 0; i < 3; i++)
        twin_put_point(out, (trw_vec3){0}, 1);
}

trw_bytes twin_ogi(trw_task *task, const twin_rig *rig)
{
    trw_buffer out = {.task = task};
    const uint8_t counts[16] = {rig->joint_count,     1, [5] = rig->rigid_count, rig->skin != 0,
                                rig->blend_skin != 0, 1};
    trw_put(&out, counts, sizeof counts);
    put_box(&out, rig->box);
    for (uint32_t i = 0; i < rig->joint_count; i++)
        put_joint(&out, rig, i);
    trw_put_u64(&out, 0); // an exit point, above the root
    put_shift(&out, (trw_vec3){0, 1, 0});
    trw_put(&out, rig->rigid_joints, rig->rigid_count);
    for (size_t i = 0; i < rig->rigid_count; i++)
        trw_put_u32(&out, rig->rigid_models[i]);
    for (size_t i = 0; i < rig->joint_count; i++)
        put_shift(&out, trw_scale(rig->joints[i].position, -1));
    trw_put_u32(&out, rig->skin);
    trw_put_u32(&out, rig->blend_skin);
    put_empty_hull(&out);
    trw_put_u8(&out, NO_JOINT);
    return trw_buffer_bytes(&out);
}

static void put_fixed(trw_buffer *out, float value)
{
    trw_put_u16(out, (uint16_t)lroundf(value * ONE));
}

trw_bytes twin_animation(trw_task *task, const twin_rig *rig, uint16_t frame_count,
                         twin_pose (*pose_at)(unsigned joint, float phase))
{
    trw_buffer out = {.task = task};
    unsigned count = rig->joint_count;
    trw_put_u32(&out, 3 | (uint32_t)frame_count << 2 | 25 << 18);
    put_block_header(&out, count, 9, 3, 6 * count, frame_count);
    for (uint64_t i = 0; i < count; i++) // all share one constant scale
        trw_put_u64(&out, 0x3963 | 0x1C0 << 16 | 6 * i << 48);
    for (size_t i = 0; i < 3; i++)
        put_fixed(&out, 1);
    for (size_t key = 0; key < (size_t)frame_count * count; key++) {
        twin_pose pose = pose_at((unsigned)(key % count), phase_of(key / count, frame_count));
        pose.position = trw_add(pose.position, from_parent(rig, key % count));
        pose.angles = trw_scale(pose.angles, 0.5F / TRW_PI);
        float values[7];
        channels_of(pose, values);
        for (size_t i = 0; i < 6; i++)
            put_fixed(&out, values[i]);
    }
    put_block_header(&out, 1, TWIN_SHAPES, 0, TWIN_SHAPES, frame_count);
    trw_put_u64(&out, TWIN_SHAPES << 8 | TWIN_SHAPES << 4);
    for (size_t frame = 0; frame < frame_count; frame++) {
        trw_vec3 weights = pose_at(count, phase_of(frame, frame_count)).position;
        put_fixed(&out, weights.x);
        put_fixed(&out, weights.y);
    }
    return trw_buffer_bytes(&out);
}

trw_bytes twin_object(trw_task *task, twin_edition edition, const char *name, uint16_t ogi,
                      uint16_t first_animation, uint8_t slot_count)
{
    trw_buffer out = {.task = task};
    trw_put_u32(&out, 4 << 20);
    trw_put_u64(&out, slot_count);
    twin_put_text(&out, name);
    for (size_t list = 0; list < 6; list++) {
        uint16_t count = list == 1 || list == 2 ? slot_count : 0;
        if (edition != TWIN_DEMO)
            trw_put_u32(&out, count);
        for (uint16_t i = 0; i < count; i++)
            trw_put_u16(&out, list == 1 ? ogi : (uint16_t)(first_animation + i));
    }
    trw_put_u32(&out, 0); // no script commands
    return trw_buffer_bytes(&out);
}
