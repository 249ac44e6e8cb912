// A packet is one DMA transfer of VIF commands, which send triangle strips in batches.

#include "format/twinsanity/packet.h"

#include "codec/vif.h"
#include "format/twinsanity/fields.h"
#include "format/twinsanity/geometry.h"

// What has been unpacked for one batch.
typedef struct batch {
    size_t counts[TRW_TWIN_ADDRESS_COUNT];
    trw_quadword rows[TRW_TWIN_ADDRESS_COUNT][TRW_VIF_MAX_ROWS];
    trw_twin_grid grid; // a skin's; it lasts until another is sent
} batch;

// An array that is absent or short is made up to the positions' length, from `row`.
static void make_up(batch *sent, trw_twin_address address, trw_quadword row)
{
    for (size_t i = sent->counts[address]; i < sent->counts[TRW_TWIN_POSITIONS]; i++)
        sent->rows[address][i] = row;
}

static const uint32_t *lanes_of(const batch *sent, trw_twin_address address, size_t vertex)
{
    return sent->rows[address][vertex].lanes;
}

static trw_vec3 point_of(const uint32_t *lanes)
{
    return trw_twin_mirror((trw_vec3){trw_float_from_bits(lanes[0]), trw_float_from_bits(lanes[1]),
                                      trw_float_from_bits(lanes[2])});
}

static trw_color color_of(const uint32_t *lanes)
{
    return (trw_color){(uint8_t)lanes[0], (uint8_t)lanes[1], (uint8_t)lanes[2], (uint8_t)lanes[3]};
}

static uint8_t add_light(uint8_t color, uint8_t light)
{
    return (uint8_t)TRW_MIN(color + light, 255);
}

// The colour hides in the low bytes of U, V and Q.
static void take_model_vertex(const batch *sent, size_t i, trw_twin_vertex *vertex)
{
    const uint32_t *packed = lanes_of(sent, TRW_TWIN_UVS, i);
    vertex->position = point_of(lanes_of(sent, TRW_TWIN_POSITIONS, i));
    vertex->uv = (trw_vec2){trw_float_from_bits(packed[0] & ~0xFFU),
                            1 - trw_float_from_bits(packed[1] & ~0xFFU)};
    vertex->q = trw_float_from_bits(packed[2] & ~0xFFU);
    vertex->is_silent = packed[3] & TRW_TWIN_NO_TRIANGLE;
    vertex->color = vertex->base = color_of(packed);
    vertex->color.alpha = trw_twin_brighten(vertex->base.alpha);
    if (i < sent->counts[TRW_TWIN_NORMALS])
        vertex->normal = point_of(lanes_of(sent, TRW_TWIN_NORMALS, i));
    if (i < sent->counts[TRW_TWIN_LIGHT]) {
        vertex->light = color_of(lanes_of(sent, TRW_TWIN_LIGHT, i));
        vertex->color.red = add_light(vertex->base.red, vertex->light.red);
        vertex->color.green = add_light(vertex->base.green, vertex->light.green);
        vertex->color.blue = add_light(vertex->base.blue, vertex->light.blue);
    }
}

// The normal rides in the lanes that the position and the UV leave free.
static void take_skin_vertex(const batch *sent, size_t i, trw_twin_vertex *vertex)
{
    float place[TRW_LANES];
    float rest[TRW_LANES];
    for (size_t lane = 0; lane < TRW_LANES; lane++) {
        place[lane] =
            (float)(int32_t)lanes_of(sent, TRW_TWIN_POSITIONS, i)[lane] * sent->grid.scales[0];
        rest[lane] = (float)(int32_t)lanes_of(sent, TRW_TWIN_UVS, i)[lane] * sent->grid.scales[1];
    }
    vertex->position = trw_twin_mirror((trw_vec3){place[0], place[1], place[2]});
    vertex->normal = trw_twin_mirror((trw_vec3){place[3], rest[2], rest[3]});
    vertex->uv = (trw_vec2){rest[0], 1 - rest[1]};
    vertex->color = vertex->base = color_of(lanes_of(sent, TRW_TWIN_COLORS, i));
    vertex->color.alpha = trw_twin_brighten(vertex->color.alpha);
    const uint32_t *bonds = lanes_of(sent, TRW_TWIN_JOINTS, i);
    vertex->is_silent = bonds[3] & TRW_TWIN_NO_TRIANGLE;
    for (size_t k = 0; k < TRW_MIN(bonds[3] & 0xFF, TRW_TWIN_INFLUENCES); k++) {
        vertex->joints[k] = (uint8_t)((bonds[k] & TRW_TWIN_JOINT_BITS) / TRW_TWIN_JOINT_STEP);
        vertex->weights[k] = trw_float_from_bits(bonds[k] & ~(uint32_t)TRW_TWIN_JOINT_BITS);
    }
}

static void take_vertices(batch *sent, bool is_skin, trw_twin_vertex *vertices)
{
    static const trw_quadword white = {{255, 255, 255, 127}};
    size_t count = sent->counts[TRW_TWIN_POSITIONS];
    if (is_skin) {
        make_up(sent, TRW_TWIN_UVS, (trw_quadword){{0}});
        make_up(sent, TRW_TWIN_JOINTS, (trw_quadword){{0}});
        make_up(sent, TRW_TWIN_COLORS, white);
        for (size_t i = 0; i < count; i++)
            take_skin_vertex(sent, i, &vertices[i]);
    } else {
        make_up(sent, TRW_TWIN_UVS, white);
        for (size_t i = 0; i < count; i++)
            take_model_vertex(sent, i, &vertices[i]);
    }
}

static void add_triangles(trw_twin_part *part, size_t first, bool is_skin)
{
    size_t strip = 0;
    size_t last_drawn = 0;
    for (size_t k = 2; first + k < part->vertices.count; k++) {
        if (part->vertices.items[first + k].is_silent)
            continue;
        if (k - last_drawn > 2)
            strip = k - 2;
        last_drawn = k;
        bool is_turned = trw_twin_is_turned(is_skin, k, strip);
        trw_twin_add_triangle(part, first + k - 2 + is_turned, first + k - 1 - is_turned,
                              first + k);
    }
}

static void finish_batch(trw_task *task, batch *sent, trw_twin_geometry *geometry,
                         trw_twin_part *part)
{
    size_t count = sent->counts[TRW_TWIN_POSITIONS];
    size_t first = part->vertices.count;
    bool is_skin = geometry->kind != TRW_TWIN_MODEL;
    trw_twin_vertex *vertices =
        count ? trw_twin_add_vertices(task, part, count, geometry->shape_count) : NULL;
    if (vertices) {
        take_vertices(sent, is_skin, vertices);
        vertices->starts_batch = true;
        add_triangles(part, first, is_skin);
        if (geometry->grid.scales[0] == 0)
            geometry->grid = sent->grid;
        part->has_normals |= is_skin || sent->counts[TRW_TWIN_NORMALS];
        part->has_light |= !is_skin && sent->counts[TRW_TWIN_LIGHT];
    }
    memset(sent->counts, 0, sizeof sent->counts);
}

static void take_array(trw_vif *vif, const trw_vif_command *unpack, batch *sent)
{
    // What goes to an unknown address is of no more use than the sizes are.
    unsigned address = unpack->address < TRW_TWIN_ADDRESS_COUNT ? unpack->address : TRW_TWIN_SIZES;
    trw_vif_unpack(vif, unpack, sent->rows[address]);
    sent->counts[address] = unpack->row_count;
    if (address == TRW_TWIN_SCALES)
        memcpy(sent->grid.scales, sent->rows[address]->lanes, sizeof sent->grid.scales);
    if (address == TRW_TWIN_POSITIONS || address == TRW_TWIN_UVS)
        memcpy(sent->grid.rows[address - TRW_TWIN_POSITIONS], vif->row.lanes, sizeof vif->row);
}

bool trw_twin_read_packet(trw_reader *packet, trw_twin_geometry *geometry, trw_twin_part *part)
{
    if (packet->size == 0)
        return trw_reader_ok(packet);
    // Some tools round this count down, so a command's data may run on to the packet's own end.
    size_t end = TRW_QUADWORD * ((size_t)trw_read_u16(packet, "quadword count") + 1);
    trw_require(packet, trw_read_u16(packet, "DMA tag") == TRW_TWIN_PACKET_KIND,
                "this is not how a packet starts");
    trw_read_u32(packet, "DMA address");
    geometry->pads_with_words |= packet->size >= end + 3 * sizeof(uint32_t);

    batch sent;
    memset(sent.counts, 0, sizeof sent.counts);
    sent.grid = (trw_twin_grid){.scales = {0, 0}};
    trw_vif vif = TRW_VIF_AT_RESET;
    trw_vif_command command;
    while (packet->position < end && trw_reader_left(packet) >= sizeof(uint32_t) &&
           trw_vif_read(packet, &vif, &command)) {
        bool is_array = command.code == TRW_VIF_UNPACK;
        if (is_array ? command.address == TRW_TWIN_GIF_TAG : trw_vif_starts_program(command.code))
            finish_batch(packet->task, &sent, geometry, part);
        if (is_array)
            take_array(&vif, &command, &sent);
    }
    finish_batch(packet->task, &sent, geometry, part);
    trw_read_array(packet, trw_reader_left(packet), 1, "padding");
    return trw_reader_ok(packet);
}
