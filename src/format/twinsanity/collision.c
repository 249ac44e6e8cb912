#include "format/twinsanity/collision.h"

#include <inttypes.h>

#include "base/sort.h"
#include "format/twinsanity/fields.h"
#include "format/twinsanity/geometry.h"

enum {
    VERSION = 0xBB9,
    HEADER_SIZE = 20,
    NODE_SIZE = 32,
    GROUP_SIZE = 8,
    TRIANGLE_SIZE = 8,
    INDEX_BITS = 18,
    SURFACE_COUNT = 1024,
    LEAF_SIZE = 30, // triangles, as in the game's own trees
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

static uint64_t size_of(collision header)
{
    return HEADER_SIZE + (uint64_t)header.node_count * NODE_SIZE +
           (uint64_t)header.group_count * GROUP_SIZE +
           (uint64_t)header.triangle_count * TRIANGLE_SIZE +
           (uint64_t)header.vertex_count * TRW_TWIN_VECTOR_SIZE;
}

// ---- Reading ----

bool trw_twin_is_collision_mesh(trw_task *task, const trw_twin_item *item)
{
    if (item->size < HEADER_SIZE)
        return false;
    trw_reader bytes = trw_twin_load_start(task, item, HEADER_SIZE);
    collision header = read_header(&bytes);
    // Default.rm2 keeps something else under this id.
    return header.triangle_count > 0 && (size_of(header) == item->size ||
                                         (header.version == VERSION && !item->chunk->is_shared));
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
    uint32_t number =
        trw_twin_add_mesh(build, mesh, (trw_twin_origin){.surface = (uint16_t)surface});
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

// Each type of surface has a mesh and a material, with one number.
trw_twin_faces trw_twin_collision_faces(trw_task *task, const trw_model *model)
{
    const trw_twin_build *build = model->origin;
    trw_twin_faces faces = {0};
    for (size_t m = 0; m < model->meshes.count && trw_ok(task); m++) {
        const trw_mesh *mesh = &model->meshes.items[m];
        for (size_t p = 0; p < mesh->primitives.count; p++) {
            const trw_primitive *primitive = &mesh->primitives.items[p];
            trw_twin_face face = {.surface = build->origins.items[primitive->material].surface};
            for (size_t i = 0; i < primitive->index_count; i++) {
                face.corners[i % 3] = primitive->positions[primitive->indices[i]];
                if (i % 3 == 2)
                    trw_append(task, &faces, face);
            }
        }
    }
    return faces;
}

// ---- Writing ----

typedef struct sorted_face {
    float key;
    const trw_twin_face *face;
} sorted_face;

typedef struct tree {
    sorted_face *faces;
    trw_buffer nodes, groups;
} tree;

static int by_key(const void *a, const void *b)
{
    float first = ((const sorted_face *)a)->key;
    float second = ((const sorted_face *)b)->key;
    return (first > second) - (first < second);
}

static void sort_along_longest_side(sorted_face *faces, size_t count, trw_twin_extent box)
{
    trw_vec3 size = trw_subtract(box.high, box.low);
    trw_vec3 axis = size.x >= size.y && size.x >= size.z ? (trw_vec3){1, 0, 0}
                    : size.y >= size.z                   ? (trw_vec3){0, 1, 0}
                                                         : (trw_vec3){0, 0, 1};
    for (size_t i = 0; i < count; i++) {
        const trw_vec3 *corners = faces[i].face->corners;
        faces[i].key = trw_dot(trw_add(trw_add(corners[0], corners[1]), corners[2]), axis);
    }
    trw_sort(faces, count, sizeof *faces, by_key);
}

// Gives the node's number.
static uint32_t add_node(tree *out, size_t first, size_t count)
{
    trw_twin_extent box = TRW_TWIN_NO_EXTENT;
    for (size_t i = 0; i < 3 * count; i++)
        trw_twin_extend(&box, out->faces[first + i / 3].face->corners[i % 3]);
    size_t at = out->nodes.size;
    trw_put_fill(&out->nodes, 0, NODE_SIZE);
    trw_twin_patch_box(&out->nodes, at, box.low, box.high);
    uint32_t children[2];
    if (count <= LEAF_SIZE) {
        children[0] = children[1] = ~(uint32_t)(out->groups.size / GROUP_SIZE);
        trw_put_u32(&out->groups, (uint32_t)count);
        trw_put_u32(&out->groups, (uint32_t)first);
    } else {
        sort_along_longest_side(out->faces + first, count, box);
        children[0] = add_node(out, first, count / 2);
        children[1] = add_node(out, first + count / 2, count - count / 2);
    }
    for (size_t i = 0; i < TRW_COUNT(children); i++)
        trw_patch_u32(&out->nodes, at + i * TRW_TWIN_VECTOR_SIZE + sizeof(trw_vec3), children[i]);
    return (uint32_t)(at / NODE_SIZE);
}

// Faces that meet share their vertices, whatever their surfaces.
static uint64_t add_vertex(trw_buffer *vertices, trw_map *known, trw_vec3 point)
{
    size_t next = known->count;
    point = trw_add(point, (trw_vec3){0}); // makes a zero positive
    size_t number = trw_map_add(vertices->task, known, trw_hash(&point, sizeof point), next);
    if (number == next) {
        const float values[] = {0 - point.x, point.y, point.z, 1};
        for (size_t i = 0; i < TRW_COUNT(values); i++)
            trw_put_f32(vertices, values[i]);
    }
    return number;
}

trw_bytes trw_twin_encode_collision(trw_task *task, const trw_twin_item *item,
                                    const trw_twin_faces *faces)
{
    trw_buffer out = {.task = task};
    trw_buffer triangles = out;
    trw_buffer vertices = out;
    tree built = {trw_new(task, sorted_face, faces->count), out, out};
    trw_reader old = trw_twin_load(task, item);
    collision header = read_header(&old);
    trw_read_array(&old, size_of(header) - HEADER_SIZE, 1, "collision");
    if (!trw_ok(task))
        return (trw_bytes){0};
    for (size_t i = 0; i < faces->count; i++)
        built.faces[i].face = &faces->items[i];
    if (faces->count > 0)
        add_node(&built, 0, faces->count);
    trw_map known = {0};
    for (size_t i = 0; i < faces->count; i++) {
        const trw_twin_face *face = built.faces[i].face;
        uint64_t triangle = (uint64_t)face->surface << 3 * INDEX_BITS;
        for (size_t k = 0; k < 3; k++)
            triangle |= add_vertex(&vertices, &known, face->corners[k]) << k * INDEX_BITS;
        trw_put_u64(&triangles, triangle);
    }
    if (known.count > 1U << INDEX_BITS)
        trw_set_failure(task, TROWEL_REFUSED,
                        "the collision has %zu vertices, and the game takes %u", known.count,
                        1U << INDEX_BITS);
    const size_t words[] = {header.version, built.nodes.size / NODE_SIZE,
                            built.groups.size / GROUP_SIZE, faces->count, known.count};
    for (size_t i = 0; i < TRW_COUNT(words); i++)
        trw_put_u32(&out, (uint32_t)words[i]);
    trw_put(&out, built.nodes.data, built.nodes.size);
    trw_put(&out, built.groups.data, built.groups.size);
    trw_put(&out, triangles.data, triangles.size);
    trw_put(&out, vertices.data, vertices.size);
    trw_put(&out, old.data + old.position, trw_reader_left(&old));
    return trw_buffer_bytes(&out);
}
