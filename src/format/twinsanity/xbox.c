// Crash Twinsanity on the Xbox: plain vertex arrays, cut into strips.

#include <inttypes.h>

#include "format/twinsanity/fields.h"
#include "format/twinsanity/geometry.h"

enum {
    MODEL_VERTEX_SIZE = 28,
    SKIN_VERTEX_SIZE = 48,
    SURFACE_SIZE = 16, // the normal, colour and UV that end either vertex
    WEIGHTS_AT = 12,
    SLOTS_AT = 24,
    FIRST_SLOT = 16,
    SLOT_STEP = 4,
    OFFSET_SIZE = 12,
    WORD = 4,
};

typedef struct strips {
    uint32_t count;
    const uint8_t *lengths;
    const uint8_t *palette_lengths; // a skin's strips each have a list of joints
    trw_reader palettes;
} strips;

// The Xbox states the size of its vertices where the PlayStation 2 states that of a packet.
bool trw_twin_is_xbox_part(const trw_reader *reader, const trw_twin_geometry *geometry)
{
    bool is_model = geometry->kind == TRW_TWIN_MODEL;
    uint64_t count = trw_twin_peek(reader, is_model ? 0 : 2 * WORD);
    uint32_t size = trw_twin_peek(reader, WORD);
    return size == count * (is_model ? MODEL_VERTEX_SIZE : SKIN_VERTEX_SIZE) &&
           (count ? !trw_twin_is_packet_part(reader, geometry->kind) : geometry->is_xbox);
}

static float signed_field(uint32_t word, unsigned shift, unsigned bits)
{
    int32_t half = 1 << (bits - 1);
    int32_t value = (int32_t)(word >> shift & ((1U << bits) - 1));
    return (float)((value ^ half) - half) / (float)(half - 1);
}

static void take_vertex(const uint8_t *at, size_t size, trw_twin_vertex *vertex)
{
    const uint8_t *surface = at + size - SURFACE_SIZE;
    uint32_t normal = trw_le32(surface);
    vertex->position = trw_twin_point_at(at);
    vertex->normal = trw_twin_mirror((trw_vec3){
        signed_field(normal, 0, 11), signed_field(normal, 11, 11), signed_field(normal, 22, 10)});
    vertex->color = (trw_color){surface[4], surface[5], surface[6], surface[7]};
    vertex->uv = (trw_vec2){trw_twin_float_at(surface + 8), 1 - trw_twin_float_at(surface + 12)};
}

static void take_influences(const uint8_t *at, const uint8_t *palette, uint32_t palette_length,
                            trw_twin_vertex *vertex)
{
    for (size_t k = 0; k < TRW_TWIN_INFLUENCES; k++) {
        uint32_t slot = ((uint32_t)trw_le16(at + SLOTS_AT + 2 * k) - FIRST_SLOT) / SLOT_STEP;
        float weight = trw_twin_float_at(at + WEIGHTS_AT + WORD * k);
        if (slot < palette_length && weight > 0) { // the other slots hold junk
            vertex->joints[k] = palette[WORD * slot];
            vertex->weights[k] = weight;
        }
    }
}

// Strips have no reliable winding, so each triangle follows its normals.
static void add_strip(trw_twin_part *part, size_t first, size_t end)
{
    for (size_t k = first + 2; k < end; k++) {
        const trw_twin_vertex *three = &part->vertices.items[k - 2];
        trw_vec3 facing = trw_cross(trw_subtract(three[1].position, three[0].position),
                                    trw_subtract(three[2].position, three[0].position));
        float agreement =
            trw_dot(facing, trw_add(three[0].normal, trw_add(three[1].normal, three[2].normal)));
        bool is_turned = agreement == 0 ? (k - first) % 2 == 0 : agreement < 0;
        trw_twin_add_triangle(part, k - 2 + is_turned, k - 1 - is_turned, k);
    }
}

static void add_strips(trw_reader *reader, strips *all, const uint8_t *stored, trw_twin_part *part)
{
    size_t first = 0;
    for (size_t i = 0; i < all->count; i++) {
        uint32_t length = trw_le32(all->lengths + WORD * i);
        uint32_t joint_count = all->palette_lengths ? trw_le32(all->palette_lengths + WORD * i) : 0;
        const uint8_t *palette =
            trw_read_array(&all->palettes, joint_count, WORD, "strip's joints");
        if (!trw_require(reader, length <= part->vertices.count - first,
                         "strip %zu runs past the %zu vertices", i, part->vertices.count))
            return;
        for (size_t k = first; joint_count && k < first + length; k++)
            take_influences(stored + k * SKIN_VERTEX_SIZE, palette, joint_count,
                            &part->vertices.items[k]);
        add_strip(part, first, first + length);
        first += length;
    }
}

// Gives the vertex count.
static uint32_t read_header(trw_reader *reader, bool is_skin, trw_twin_part *part, strips *all)
{
    if (is_skin) {
        part->material = trw_read_u32(reader, "material id");
        trw_read_u32(reader, "size of the vertices");
    }
    uint32_t count = trw_read_u32(reader, "vertex count");
    uint32_t joint_total = is_skin ? trw_read_u32(reader, "joints in all strips") : 0;
    if (!is_skin)
        trw_read_u32(reader, "size of the vertices");
    all->count = trw_read_u32(reader, "strip count");
    all->lengths = trw_read_array(reader, all->count, WORD, "strip lengths");
    all->palette_lengths =
        is_skin ? trw_read_array(reader, all->count, WORD, "joint counts") : NULL;
    all->palettes = trw_read_part(reader, (uint64_t)joint_total * WORD, "joints");
    return count;
}

bool trw_twin_read_xbox_part(trw_reader *reader, const trw_twin_geometry *geometry,
                             trw_twin_part *part)
{
    bool is_skin = geometry->kind != TRW_TWIN_MODEL;
    size_t size = is_skin ? SKIN_VERTEX_SIZE : MODEL_VERTEX_SIZE;
    uint32_t shapes = geometry->shape_count;
    strips all;
    size_t count = read_header(reader, is_skin, part, &all);
    const uint8_t *stored = trw_read_array(reader, count, size, "vertices");
    const uint8_t *offsets =
        trw_read_array(reader, trw_saturating_product(count, shapes), OFFSET_SIZE, "shapes");
    if (!is_skin)
        trw_read_u32(reader, "extra size");
    trw_twin_vertex *vertices = trw_twin_add_vertices(reader->task, part, count, shapes);
    if (!vertices)
        return false;
    for (size_t i = 0; i < count; i++) {
        take_vertex(stored + i * size, size, &vertices[i]);
        for (size_t shape = 0; shape < shapes; shape++)
            part->offsets.items[i * shapes + shape] =
                trw_twin_point_at(offsets + (shape * count + i) * OFFSET_SIZE);
    }
    part->has_normals = true;
    add_strips(reader, &all, stored, part);
    return trw_reader_ok(reader);
}
