#include "renderware/geometry.h"

typedef struct vertex {
    trw_vec3 position, normal;
    trw_vec2 uv;
    trw_color day, night;
    uint8_t bone; // and the next
    float weight; // of the next
} vertex;

typedef TRW_LIST(uint32_t) strip;

typedef struct shape {
    rw_pipeline pipeline;
    TRW_LIST(vertex) vertices;
    TRW_LIST(strip) strips;
} shape;

// ---- Tubes ----

static trw_vec3 along(unsigned axis, float across, float up, float length)
{
    float parts[3];
    parts[axis] = length;
    parts[(axis + 1) % 3] = across;
    parts[(axis + 2) % 3] = up;
    return (trw_vec3){parts[0], parts[1], parts[2]};
}

// The first and the last ring are the middles of its ends.
static vertex tube_vertex(const rw_tube *tube, unsigned ring, unsigned side)
{
    static const trw_vec2 box[] = {{1, 1}, {-1, 1}, {-1, -1}, {1, -1}};
    static const trw_vec2 octagon[] = {{1, 0},  {0.7F, 0.7F},   {0, 1},  {-0.7F, 0.7F},
                                       {-1, 0}, {-0.7F, -0.7F}, {0, -1}, {0.7F, -0.7F}};
    bool is_end = ring == 0 || ring == tube->rings + 1;
    trw_vec2 rim =
        is_end ? (trw_vec2){0, 0} : (tube->sides == 4 ? box : octagon)[side % tube->sides];
    float share = (float)(TRW_MIN(TRW_MAX(ring, 1), tube->rings) - 1) / (float)(tube->rings - 1);
    trw_vec3 unit = along(tube->axis, rim.x, rim.y, 2 * share - 1);
    vertex out = {
        .position = trw_add(tube->middle, (trw_vec3){unit.x * tube->reach.x, unit.y * tube->reach.y,
                                                     unit.z * tube->reach.z}),
        .normal = trw_normalize(is_end ? unit : along(tube->axis, rim.x, rim.y, 0), unit),
        .uv = {(float)side / (float)tube->sides, 1 - (float)ring / (float)(tube->rings + 1)},
        .day = {255, (uint8_t)(160 + 90 * share), (uint8_t)(140 + 10 * side), 255},
        .night = {40, 40, (uint8_t)(60 + 100 * share), 255},
    };
    float height = TRW_MIN(TRW_MAX(out.position.z, 0), RW_WORM_BONES - 1);
    out.bone = (uint8_t)height;
    out.weight = height - (float)out.bone;
    return out;
}

static void add_tube(trw_task *task, shape *out, const rw_tube *tube)
{
    uint32_t first = (uint32_t)out->vertices.count;
    uint32_t row = tube->sides + 1;
    for (uint32_t i = 0; i < row * (tube->rings + 2); i++)
        trw_append(task, &out->vertices, tube_vertex(tube, i / row, i % row));
    strip order = {0};
    for (uint32_t i = 0; i < row * (tube->rings + 1); i++) {
        if (i > 0 && i % row == 0) {
            trw_append(task, &order, first + i - 1);
            trw_append(task, &order, first + i + row);
        }
        trw_append(task, &order, first + i + row);
        trw_append(task, &order, first + i);
    }
    trw_append(task, &out->strips, order);
}

static void put_vector(trw_buffer *out, trw_vec3 vector)
{
    trw_put_f32(out, vector.x);
    trw_put_f32(out, vector.y);
    trw_put_f32(out, vector.z);
}

// ---- Native ----

static void put_shorts(trw_buffer *out, float first, float second, float steps)
{
    trw_put_u16(out, (uint16_t)lroundf(first * steps));
    trw_put_u16(out, (uint16_t)lroundf(second * steps));
}

static uint32_t native_weight(unsigned bone, float weight)
{
    uint32_t bits;
    memcpy(&bits, &weight, sizeof bits);
    return weight > 0 ? (bits & ~0x3FFU) | 4 * (bone + 1) : 0;
}

// `unpack` is the VIF command less its count.
static void put_element(trw_buffer *out, uint32_t unpack, const vertex *own, float steps)
{
    trw_vec3 normal = trw_scale(own->normal, 127);
    switch (unpack) {
    case 0x68008000:
        put_vector(out, own->position);
        break;
    case 0x6D008000:
        put_shorts(out, own->position.x, own->position.y, steps);
        put_shorts(out, own->position.z, 0, steps);
        break;
    case 0x64008001:
        trw_put_f32(out, own->uv.x);
        trw_put_f32(out, own->uv.y);
        break;
    case 0x65008001:
        put_shorts(out, own->uv.x, own->uv.y, 4096);
        break;
    case 0x6D00C002:
        trw_put(out,
                (uint8_t[]){own->day.red, own->night.red, own->day.green, own->night.green,
                            own->day.blue, own->night.blue, 255, 255},
                8);
        break;
    case 0x6C008004:
        trw_put_u32(out, native_weight(own->bone, 1 - own->weight));
        trw_put_u32(out, native_weight(own->bone + 1U, own->weight));
        trw_put_u64(out, 0);
        break;
    default:
        trw_put(out,
                (int8_t[]){(int8_t)lroundf(normal.x), (int8_t)lroundf(normal.y),
                           (int8_t)lroundf(normal.z), 0},
                unpack == 0x6A008003 ? 3 : 4);
    }
}

static void put_quadword(trw_buffer *out, uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    trw_put_u32(out, a);
    trw_put_u32(out, b);
    trw_put_u32(out, c);
    trw_put_u32(out, d);
}

// Puts one batch's tags. Its arrays behind refs go to `arrays`, which will lie at `arrays_at`.
static void put_batch(const shape *own, strip batch, bool is_first, bool is_last, trw_buffer *tags,
                      trw_buffer *arrays, size_t arrays_at)
{
    static const uint32_t vehicle[] = {0x6D008000, 0x65008001, 0x6E008003, 0};
    static const uint32_t building[] = {0x6D008000, 0x65008001, 0x6D00C002, 0};
    static const uint32_t person[] = {0x68008000, 0x64008001, 0x6A008003, 0x6C008004};
    bool is_person = own->pipeline == RW_PERSON;
    const uint32_t *unpacks = is_person ? person : own->pipeline == RW_VEHICLE ? vehicle : building;
    uint32_t cycle = 0x01000100 | (is_person ? 5 : own->pipeline == RW_VEHICLE ? 4 : 3);
    trw_buffer inside = {.task = tags->task};
    for (size_t a = 0; a < 4 && unpacks[a]; a++) {
        uint32_t unpack = unpacks[a] | (uint32_t)batch.count << 16;
        trw_buffer *to = is_person && a < 3 ? &inside : arrays;
        if (to == &inside)
            put_quadword(to, 0, 0x05000000, cycle, unpack);
        size_t start = to->size;
        for (size_t i = 0; i < batch.count; i++)
            put_element(to, unpacks[a], &own->vertices.items[batch.items[i]],
                        own->pipeline == RW_VEHICLE ? 1024 : 128);
        trw_put_padding(to, 16);
        if (to == arrays) {
            put_quadword(tags, 0x30000000 | (uint32_t)(to->size - start) / 16,
                         (uint32_t)(arrays_at + start) / 16, cycle, unpack);
            put_quadword(tags, 0x10000000, 0, 0, 0);
        }
    }
    uint32_t flush = is_last ? 0x11000000 : 0;
    put_quadword(&inside, 0x04000000 | (uint32_t)batch.count, is_first ? 0x15000000 : 0x17000000,
                 flush, flush);
    put_quadword(tags, (is_last ? 0x60000000 : 0x10000000) | (uint32_t)inside.size / 16, 0, 0, 0);
    trw_put(tags, inside.data, inside.size);
}

// It is made twice, since the first time tells where the arrays start.
static void put_chain(trw_buffer *out, const shape *own, strip order)
{
    size_t most = own->pipeline == RW_PERSON ? 42 : own->pipeline == RW_VEHICLE ? 66 : 78;
    trw_buffer tags = {.task = out->task};
    trw_buffer arrays = tags;
    for (int turn = 0; turn < 2; turn++) {
        size_t arrays_at = tags.size;
        tags.size = arrays.size = 0;
        for (size_t first = 0; first + 2 < order.count; first += most - 2) {
            size_t count = TRW_MIN(most, order.count - first);
            put_batch(own, (strip){order.items + first, count, 0}, first == 0,
                      first + count == order.count, &tags, &arrays, arrays_at);
        }
    }
    trw_put_u32(out, (uint32_t)(tags.size + arrays.size));
    trw_put_u32(out, 0);
    trw_put(out, tags.data, tags.size);
    trw_put(out, arrays.data, arrays.size);
}

// ---- The struct and the materials ----

static void put_triangles(trw_buffer *out, const shape *own)
{
    for (size_t s = 0; s < own->strips.count; s++) {
        const uint32_t *order = own->strips.items[s].items;
        for (size_t i = 0; i + 2 < own->strips.items[s].count; i++) {
            trw_put_u16(out, (uint16_t)order[i + 1 + i % 2]);
            trw_put_u16(out, (uint16_t)order[i]);
            trw_put_u16(out, (uint16_t)s);
            trw_put_u16(out, (uint16_t)order[i + 2 - i % 2]);
        }
    }
}

static void put_fields(trw_buffer *out, const shape *own, size_t index_count, bool is_native)
{
    bool is_building = own->pipeline == RW_BUILDING;
    const vertex *vertices = own->vertices.items;
    size_t count = is_native ? 0 : own->vertices.count;
    size_t start = rw_begin(out, RW_STRUCT);
    trw_put_u32(out, 0x10067U | (is_building ? 8U : 0x10U) | (is_native ? 0x01000000U : 0));
    trw_put_u32(out, (uint32_t)(index_count - 2 * own->strips.count));
    trw_put_u32(out, (uint32_t)own->vertices.count);
    trw_put_u32(out, 1);
    for (size_t i = 0; is_building && i < count; i++)
        trw_put(out, &vertices[i].day, 4);
    for (size_t i = 0; i < count; i++) {
        trw_put_f32(out, vertices[i].uv.x);
        trw_put_f32(out, vertices[i].uv.y);
    }
    if (!is_native)
        put_triangles(out, own);
    float radius = 0;
    for (size_t i = 0; i < own->vertices.count; i++)
        radius = fmaxf(radius, trw_length(vertices[i].position));
    put_vector(out, (trw_vec3){0});
    trw_put_f32(out, radius);
    trw_put_u32(out, !is_native);
    trw_put_u32(out, !is_native && !is_building);
    for (size_t i = 0; i < count; i++)
        put_vector(out, vertices[i].position);
    for (size_t i = 0; !is_building && i < count; i++)
        put_vector(out, vertices[i].normal);
    rw_end(out, start);
}

static void put_materials(trw_buffer *out, const rw_tube *tubes, size_t count, uint32_t pipeline)
{
    enum { ONE = 0x3F800000 };
    size_t list = rw_begin(out, 0x08);
    size_t table = rw_begin(out, RW_STRUCT);
    trw_put_u32(out, (uint32_t)count);
    trw_put_fill(out, 0xFF, (uint64_t)4 * count);
    rw_end(out, table);
    for (const rw_tube *tube = tubes; tube < tubes + count; tube++) {
        size_t material = rw_begin(out, 0x07);
        rw_put_words(
            out, RW_STRUCT,
            (uint32_t[]){0, trw_color_bits(tube->color), 0, tube->texture != NULL, ONE, 0, ONE}, 7);
        if (tube->texture) {
            size_t texture = rw_begin(out, 0x06);
            rw_put_words(out, RW_STRUCT, (uint32_t[]){0x1102}, 1);
            rw_put_string(out, tube->texture);
            rw_put_string(out, "");
            rw_put_words(out, RW_EXTENSION, NULL, 0);
            rw_end(out, texture);
        }
        size_t extension = rw_begin(out, RW_EXTENSION);
        if (pipeline)
            rw_put_words(out, 0x1F, (uint32_t[]){0x131, pipeline}, 2);
        rw_end(out, extension);
        rw_end(out, material);
    }
    rw_end(out, list);
}

// ---- Plug-ins ----

static void put_bin_mesh(trw_buffer *out, const shape *own, size_t index_count, bool is_native)
{
    size_t start = rw_begin(out, 0x50E);
    trw_put_u32(out, 1);
    trw_put_u32(out, (uint32_t)own->strips.count);
    trw_put_u32(out, (uint32_t)index_count);
    for (size_t s = 0; s < own->strips.count; s++) {
        trw_put_u32(out, (uint32_t)own->strips.items[s].count);
        trw_put_u32(out, (uint32_t)s);
        for (size_t i = 0; !is_native && i < own->strips.items[s].count; i++)
            trw_put_u32(out, own->strips.items[s].items[i]);
    }
    rw_end(out, start);
}

static void put_native_data(trw_buffer *out, const shape *own)
{
    size_t plugin = rw_begin(out, 0x510);
    size_t fields = rw_begin(out, RW_STRUCT);
    trw_put_u32(out, 4);
    for (size_t s = 0; s < own->strips.count; s++)
        put_chain(out, own, own->strips.items[s]);
    rw_end(out, fields);
    rw_end(out, plugin);
}

static void put_skin(trw_buffer *out, const shape *own, bool is_native)
{
    size_t plugin = rw_begin(out, 0x116);
    if (is_native)
        rw_put_words(out, RW_STRUCT, (uint32_t[]){4}, 1);
    trw_put(out, (uint8_t[]){RW_WORM_BONES, RW_WORM_BONES, 2, 0, 0, 1, 2}, 7);
    for (size_t i = 0; !is_native && i < own->vertices.count; i++) {
        const vertex *each = &own->vertices.items[i];
        trw_put_u32(out, each->bone | (each->weight > 0 ? each->bone + 1U : 0) << 8);
    }
    for (size_t i = 0; !is_native && i < own->vertices.count; i++) {
        trw_put_f32(out, 1 - own->vertices.items[i].weight);
        put_vector(out, (trw_vec3){own->vertices.items[i].weight, 0, 0});
    }
    for (int bone = 0; bone < RW_WORM_BONES; bone++) {
        for (size_t i = 0; i < 16; i++)
            trw_put_f32(out, i == 14 ? (float)-bone : i < 12 && i % 5 == 0 ? 1.0F : 0.0F);
    }
    trw_put_fill(out, 0, is_native ? 28 : 12);
    rw_end(out, plugin);
}

void rw_put_geometry(trw_buffer *out, const rw_tube *tubes, size_t count, rw_pipeline pipeline,
                     bool is_native)
{
    shape own = {.pipeline = pipeline};
    size_t index_count = 0;
    for (size_t i = 0; i < count; i++) {
        add_tube(out->task, &own, &tubes[i]);
        if (!trw_ok(out->task))
            return;
        index_count += own.strips.items[i].count;
    }
    size_t geometry = rw_begin(out, 0x0F);
    put_fields(out, &own, index_count, is_native);
    put_materials(out, tubes, count, is_native ? pipeline : 0);
    size_t extension = rw_begin(out, RW_EXTENSION);
    put_bin_mesh(out, &own, index_count, is_native);
    if (is_native)
        put_native_data(out, &own);
    if (pipeline == RW_PERSON)
        put_skin(out, &own, is_native);
    if (pipeline == RW_BUILDING) {
        size_t night = rw_begin(out, 0x0253F2F9);
        trw_put_u32(out, 1);
        for (size_t i = 0; i < own.vertices.count; i++)
            trw_put(out, &own.vertices.items[i].night, 4);
        rw_end(out, night);
    }
    rw_end(out, extension);
    rw_end(out, geometry);
}
