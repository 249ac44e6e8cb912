// What the player stands on: triangles, each with a type of surface. Each type becomes a mesh.

#include <inttypes.h>

#include "format/twinsanity/fields.h"
#include "format/twinsanity/models.h"

enum {
    VERSION = 0xBB9,
    HEADER_SIZE = 20,
    NODE_SIZE = 32,
    GROUP_SIZE = 8,
    TRIANGLE_SIZE = 8,
    INDEX_BITS = 18,
    SURFACE_COUNT = 1024,
};

typedef struct collision {
    uint32_t version, node_count, group_count, triangle_count, vertex_count;
} collision;

typedef TRW_LIST(uint64_t) triangle_list;

static collision read_header(trw_reader *reader)
{
    collision header = {.version = trw_read_u32(reader, "version")};
    header.node_count = trw_read_u32(reader, "node count");
    header.group_count = trw_read_u32(reader, "group count");
    header.triangle_count = trw_read_u32(reader, "triangle count");
    header.vertex_count = trw_read_u32(reader, "vertex count");
    return header;
}

bool trw_twin_is_collision_mesh(trw_task *task, const trw_twin_item *item)
{
    if (item->size < HEADER_SIZE)
        return false;
    trw_reader bytes = trw_twin_load_start(task, item, HEADER_SIZE);
    collision header = read_header(&bytes);
    uint64_t size = HEADER_SIZE + (uint64_t)header.node_count * NODE_SIZE +
                    (uint64_t)header.group_count * GROUP_SIZE +
                    (uint64_t)header.triangle_count * TRIANGLE_SIZE +
                    (uint64_t)header.vertex_count * TRW_TWIN_VECTOR_SIZE;
    // Default.rm2 keeps something else under this id.
    return header.triangle_count > 0 &&
           (size == item->size || (header.version == VERSION && !item->chunk->is_shared));
}

static uint32_t corner_of(uint64_t triangle, size_t corner)
{
    return (uint32_t)(triangle >> corner * INDEX_BITS) & ((1U << INDEX_BITS) - 1);
}

// Hues a golden angle apart, so that neighbouring types differ most.
static trw_vec4 color_of(unsigned surface)
{
    float channels[3];
    for (unsigned i = 0; i < 3; i++) {
        float turn = (float)((surface * 382 + i * 333 + 100) % 1000) / 1000;
        channels[i] = 0.1F + 1.4F * fabsf(turn - 0.5F);
    }
    return (trw_vec4){channels[0], channels[1], channels[2], 1};
}

// `numbers` is all zeros before and after. The game's triangles face into the solid, so the mirror
// alone turns them outwards.
static trw_primitive gather(trw_task *task, const triangle_list *triangles, const uint8_t *vertices,
                            uint32_t *numbers)
{
    trw_primitive out = {.index_count = 3 * triangles->count};
    out.indices = trw_new(task, uint32_t, out.index_count);
    out.positions = trw_new(task, trw_vec3, out.index_count);
    for (size_t i = 0; out.indices && out.positions && i < out.index_count; i++) {
        size_t vertex = corner_of(triangles->items[i / 3], i % 3);
        if (!numbers[vertex]) {
            out.positions[out.vertex_count] =
                trw_twin_point_at(vertices + vertex * TRW_TWIN_VECTOR_SIZE);
            numbers[vertex] = (uint32_t)++out.vertex_count;
        }
        out.indices[i] = numbers[vertex] - 1;
    }
    for (size_t i = 0; i < out.index_count; i++)
        numbers[corner_of(triangles->items[i / 3], i % 3)] = 0;
    return out;
}

static void add_surface(trw_twin_build *build, unsigned surface, trw_primitive primitive)
{
    trw_mesh mesh = {.name = trw_format_text(build->task, "surface_%u", surface)};
    trw_material *material = trw_model_add_material(build->task, build->model, mesh.name);
    if (!material)
        return;
    material->color = color_of(surface);
    material->is_double_sided = true;
    primitive.material = trw_last(build->model->materials);
    trw_append(build->task, &mesh.primitives, primitive);
    uint32_t number = trw_twin_add_mesh(build, mesh, (trw_twin_origin){0});
    trw_twin_add_object(build, NULL, 0, number, TRW_NO_TRANSFORM);
}

void trw_twin_add_collision(trw_twin_build *build, const trw_twin_item *item)
{
    trw_task *task = build->task;
    trw_reader bytes = trw_twin_load(task, item);
    collision header = read_header(&bytes);
    trw_read_array(&bytes, header.node_count, NODE_SIZE, "nodes");
    trw_read_array(&bytes, header.group_count, GROUP_SIZE, "groups");
    trw_reader triangles =
        trw_read_part(&bytes, (uint64_t)header.triangle_count * TRIANGLE_SIZE, "triangles");
    const uint8_t *vertices =
        trw_read_array(&bytes, header.vertex_count, TRW_TWIN_VECTOR_SIZE, "vertices");
    uint32_t *numbers = trw_new(task, uint32_t, header.vertex_count);
    triangle_list *by_surface = trw_new(task, triangle_list, SURFACE_COUNT);
    if (!vertices || !numbers || !by_surface) {
        trw_prefix_failure(task, "%s", item->path);
        return;
    }
    for (size_t i = 0; i < header.triangle_count && trw_ok(task); i++) {
        trw_reader_label(&triangles, "triangle", i);
        uint64_t triangle = trw_read_u64(&triangles, "corners and surface");
        uint32_t highest = TRW_MAX(corner_of(triangle, 0), corner_of(triangle, 1));
        highest = TRW_MAX(highest, corner_of(triangle, 2));
        if (trw_require(&triangles, highest < header.vertex_count,
                        "index %" PRIu32 " is past the %" PRIu32 " vertices", highest,
                        header.vertex_count))
            trw_append(task, &by_surface[triangle >> 3 * INDEX_BITS], triangle);
        trw_twin_skip_if_broken(build, item);
    }
    trw_twin_add_object(build, "collision", TRW_NONE, TRW_NONE, TRW_NO_TRANSFORM);
    for (unsigned surface = 0; surface < SURFACE_COUNT; surface++) {
        if (by_surface[surface].count > 0)
            add_surface(build, surface, gather(task, &by_surface[surface], vertices, numbers));
    }
}
