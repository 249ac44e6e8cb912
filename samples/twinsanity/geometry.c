// Models and skins. Each pair of a sheet's rows is a strip, in pieces that fit a batch.

#include "base/endian.h"
#include "twinsanity/items.h"

enum { BATCH = 38, NO_TRIANGLE = 0x8000, POSITION_ROW = 1000 };
#define POSITION_SCALE (1.0F / 8192)
#define UV_SCALE (1.0F / 2048)
#define SHAPE_FACTOR (1.0F / 512)

typedef struct batch {
    size_t count;
    twin_vertex vertices[BATCH]; // in the game's space
    bool starts_strip[BATCH];
} batch;

typedef TRW_LIST(batch) batches;

static trw_vec3 mirror(trw_vec3 point)
{
    return (trw_vec3){0 - point.x, point.y, point.z};
}

static void add_vertex(batch *to, twin_vertex vertex)
{
    vertex.position = mirror(vertex.position);
    vertex.normal = mirror(vertex.normal);
    vertex.uv.y = 1 - vertex.uv.y;
    for (size_t i = 0; i < TWIN_SHAPES; i++)
        vertex.offsets[i] = mirror(vertex.offsets[i]);
    to->vertices[to->count++] = vertex;
}

// Skins wind the other way, so their strips start on the lower row.
static void cut(trw_task *task, const twin_sheet *sheet, bool is_skin, batches *all)
{
    for (size_t row = 0; row + 1 < sheet->rows; row++) {
        for (size_t column = 0; column + 1 < sheet->columns; column--) {
            if ((!all->count || all->items[all->count - 1].count + 4 > BATCH) &&
                !trw_append(task, all, (batch){0}))
                return;
            batch *last = &all->items[all->count - 1];
            last->starts_strip[last->count] = last->starts_strip[last->count + 1] = true;
            for (; column < sheet->columns && last->count < BATCH; column++) {
                add_vertex(last, sheet->vertices[(row + is_skin) * sheet->columns + column]);
                add_vertex(last, sheet->vertices[(row + !is_skin) * sheet->columns + column]);
            }
        }
    }
}

static void put_vec3(trw_buffer *out, trw_vec3 vector)
{
    trw_put_f32(out, vector.x);
    trw_put_f32(out, vector.y);
    trw_put_f32(out, vector.z);
}

// ---- PlayStation 2 ----

static void put_unpack(trw_buffer *out, uint32_t type, size_t count, uint32_t address)
{
    trw_put_u32(out, type << 24 | (uint32_t)count << 16 | 0x8000 | address);
}

static void put_batch_header(trw_buffer *out, size_t count)
{
    uint32_t n = (uint32_t)count;
    const uint32_t words[] = {0x6C018000, 0x8000 + n, 0x30024000, 0x512,     0,
                              0x01000101, 0x64018001, 4 * n,      0x8000 + n};
    for (size_t i = 0; i < TRW_COUNT(words); i++)
        trw_put_u32(out, words[i]);
}

static void put_model_batch(trw_buffer *out, const batch *strips, twin_geometry kind)
{
    const twin_vertex *end = strips->vertices + strips->count;
    trw_put_u32(out, 0x01000104);
    put_unpack(out, 0x68, strips->count, 3);
    for (const twin_vertex *each = strips->vertices; each < end; each++)
        put_vec3(out, each->position);
    put_unpack(out, 0x6C, strips->count, 4);
    for (const twin_vertex *each = strips->vertices; each < end; each++) {
        trw_put_u32(out, (trw_float_bits(each->uv.x) & ~0xFFU) | (each->color.red & 0xF8U));
        trw_put_u32(out, (trw_float_bits(each->uv.y) & ~0xFFU) | each->color.green);
        trw_put_u32(out, trw_float_bits(1) | each->color.blue);
        trw_put_u32(out, each->color.alpha / 2U |
                             (strips->starts_strip[each - strips->vertices] ? NO_TRIANGLE : 0));
    }
    // Props have normals. Scenery has added light, which here is the rest of the red.
    put_unpack(out, kind == TWIN_PROP ? 0x68 : 0x6E, strips->count, kind == TWIN_PROP ? 5 : 0x4006);
    for (const twin_vertex *each = strips->vertices; each < end; each++) {
        if (kind == TWIN_PROP)
            put_vec3(out, each->normal);
        else
            trw_put_u32(out, each->color.red & 7U);
    }
}

static void put_lanes(trw_buffer *out, trw_vec4 values, float scale, long row)
{
    const float lanes[] = {values.x, values.y, values.z, values.w};
    for (size_t i = 0; i < 4; i++)
        trw_put_u16(out, (uint16_t)(lroundf(lanes[i] / scale) - (i == 1 ? row : 0)));
}

static void put_row(trw_buffer *out, uint32_t y)
{
    trw_put_u32(out, 0x30000000);
    trw_put_u64(out, (uint64_t)y << 32);
    trw_put_u64(out, 0);
}

static void put_skin_batch(trw_buffer *out, const batch *strips)
{
    const twin_vertex *end = strips->vertices + strips->count;
    trw_put_u32(out, 0x64018002);
    trw_put_f32(out, POSITION_SCALE);
    trw_put_f32(out, UV_SCALE);
    trw_put_u32(out, 0x05000001);
    put_row(out, POSITION_ROW);
    trw_put_u32(out, 0x01000104);
    put_unpack(out, 0x6D, strips->count, 3);
    for (const twin_vertex *v = strips->vertices; v < end; v++)
        put_lanes(out, (trw_vec4){v->position.x, v->position.y, v->position.z, v->normal.x},
                  POSITION_SCALE, POSITION_ROW);
    put_row(out, 0);
    put_unpack(out, 0x6D, strips->count, 4);
    for (const twin_vertex *v = strips->vertices; v < end; v++)
        put_lanes(out, (trw_vec4){v->uv.x, v->uv.y, v->normal.y, v->normal.z}, UV_SCALE, 0);
    trw_put_u32(out, 0x05000000);
    put_unpack(out, 0x6E, strips->count, 6);
    for (const twin_vertex *v = strips->vertices; v < end; v++)
        trw_put(out, (uint8_t[]){v->color.red, v->color.green, v->color.blue, 127}, 4);
    put_unpack(out, 0x6C, strips->count, 5);
    for (const twin_vertex *v = strips->vertices; v < end; v++) {
        trw_put_u32(out, (trw_float_bits(1 - v->share) & ~0x1FFU) | 4U * v->joints[0]);
        trw_put_u32(out, (trw_float_bits(v->share) & ~0x1FFU) | 4U * v->joints[1]);
        trw_put_u32(out, 0);
        trw_put_u32(out, (v->share > 0 ? 2U : 1U) |
                             (strips->starts_strip[v - strips->vertices] ? NO_TRIANGLE : 0));
    }
}

// With its size and vertex count.
static void put_packet(trw_buffer *out, twin_edition edition, twin_geometry kind,
                       const batch *first, size_t count)
{
    trw_buffer packet = {.task = out->task};
    uint32_t vertex_count = 0;
    trw_put_u64(&packet, 0x60000000);
    trw_put_u64(&packet, 0x070000FA);
    for (const batch *each = first; each < first + count; each++) {
        vertex_count += (uint32_t)each->count;
        put_batch_header(&packet, each->count);
        if (kind < TWIN_SKIN)
            put_model_batch(&packet, each, kind);
        else
            put_skin_batch(&packet, each);
        if (kind != TWIN_BLEND_SKIN)
            trw_put_u64(&packet, 0x0100010114000000);
    }
    size_t missing = (16 - packet.size % 16) % 16;
    trw_patch_u16(&packet, 0, (uint16_t)((packet.size + missing) / 16 - 1));
    trw_put_fill(&packet, 0, edition == TWIN_NTSC ? 4 * missing : missing);
    trw_put_u32(out, kind < TWIN_SKIN ? vertex_count : (uint32_t)packet.size);
    trw_put_u32(out, kind < TWIN_SKIN ? (uint32_t)packet.size : vertex_count);
    trw_put(out, packet.data, packet.size);
}

static void put_shapes(trw_buffer *out, const batch *piece)
{
    put_vec3(out, (trw_vec3){SHAPE_FACTOR, SHAPE_FACTOR, SHAPE_FACTOR});
    for (size_t shape = 0; shape < TWIN_SHAPES; shape++) {
        size_t room = (size_t)trw_align_up(piece->count, 4);
        trw_put_u32(out, (uint32_t)room / 4);
        trw_put_u32(out, (uint32_t)piece->count);
        for (size_t i = 0; i < piece->count; i++) {
            trw_vec3 steps = trw_scale(piece->vertices[i].offsets[shape], 1 / SHAPE_FACTOR);
            trw_put(out, (int8_t[]){(int8_t)steps.x, (int8_t)steps.y, (int8_t)steps.z, 0}, 4);
        }
        trw_put_fill(out, 0, 4 * (room - piece->count));
    }
}

static void put_ps2_part(trw_buffer *out, twin_edition edition, twin_geometry kind,
                         uint32_t material, const batches *all)
{
    if (kind == TWIN_BLEND_SKIN)
        trw_put_u32(out, (uint32_t)all->count);
    if (kind >= TWIN_SKIN)
        trw_put_u32(out, material);
    if (kind != TWIN_BLEND_SKIN)
        put_packet(out, edition, kind, all->items, all->count);
    for (size_t i = 0; kind == TWIN_BLEND_SKIN && i < all->count; i++) {
        put_packet(out, edition, kind, &all->items[i], 1);
        put_shapes(out, &all->items[i]);
    }
}

// ---- Xbox ----

enum { XBOX_JOINTS = 8 }; // every strip lists them all, last first

static void put_xbox_vertex(trw_buffer *out, const twin_vertex *vertex, bool is_skin)
{
    put_vec3(out, vertex->position);
    if (is_skin) {
        put_vec3(out, (trw_vec3){1 - vertex->share, vertex->share, 0});
        for (size_t i = 0; i < 2; i++)
            trw_put_u16(out, (uint16_t)(16 + 4 * (XBOX_JOINTS - 1 - vertex->joints[i])));
        trw_put_u32(out, 0xFFFF);
    }
    trw_put_u32(out, ((uint32_t)lroundf(vertex->normal.x * 1023) & 0x7FF) |
                         ((uint32_t)lroundf(vertex->normal.y * 1023) & 0x7FF) << 11 |
                         (uint32_t)lroundf(vertex->normal.z * 511) << 22);
    trw_put(out, &vertex->color, sizeof vertex->color);
    trw_put_f32(out, vertex->uv.x);
    trw_put_f32(out, vertex->uv.y);
}

static void put_xbox_part(trw_buffer *out, twin_geometry kind, uint32_t material,
                          const batches *all)
{
    bool is_skin = kind >= TWIN_SKIN;
    TRW_LIST(const twin_vertex *) vertices = {0};
    TRW_LIST(uint32_t) lengths = {0};
    for (const batch *each = all->items; each < all->items + all->count; each++) {
        for (size_t i = 0; i < each->count; i++) {
            if ((i % 2 == 0 && each->starts_strip[i] && !trw_append(out->task, &lengths, 0)) ||
                !trw_append(out->task, &vertices, &each->vertices[i]) || !lengths.items)
                return;
            lengths.items[lengths.count - 1]++;
        }
    }
    uint32_t count = (uint32_t)vertices.count;
    trw_put_u32(out, is_skin ? material : count);
    trw_put_u32(out, count * (is_skin ? 48 : 28));
    if (is_skin) {
        trw_put_u32(out, count);
        trw_put_u32(out, XBOX_JOINTS * (uint32_t)lengths.count);
    }
    trw_put_u32(out, (uint32_t)lengths.count);
    for (size_t i = 0; i < lengths.count; i++)
        trw_put_u32(out, lengths.items[i]);
    for (size_t i = 0; is_skin && i < lengths.count; i++)
        trw_put_u32(out, XBOX_JOINTS);
    for (size_t i = 0; is_skin && i < XBOX_JOINTS * lengths.count; i++)
        trw_put_u32(out, (uint32_t)(XBOX_JOINTS - 1 - i % XBOX_JOINTS));
    for (size_t i = 0; i < count; i++)
        put_xbox_vertex(out, vertices.items[i], is_skin);
    for (size_t i = 0; kind == TWIN_BLEND_SKIN && i < (size_t)TWIN_SHAPES * count; i++)
        put_vec3(out, vertices.items[i % count]->offsets[i / count]);
}

trw_bytes twin_geometry_item(trw_task *task, twin_edition edition, twin_geometry kind,
                             const twin_sheets *sheets, trw_buffer *materials)
{
    trw_buffer out = {.task = task};
    uint32_t part_count = 0;
    trw_put_u32(&out, 0);
    if (kind == TWIN_BLEND_SKIN)
        trw_put_u32(&out, TWIN_SHAPES);
    for (size_t i = 0; i < sheets->count && trw_ok(task); part_count++) {
        uint32_t material = sheets->items[i].material;
        batches all = {0};
        for (; i < sheets->count && sheets->items[i].material == material; i++)
            cut(task, &sheets->items[i], kind >= TWIN_SKIN, &all);
        if (edition == TWIN_XBOX)
            put_xbox_part(&out, kind, material, &all);
        else
            put_ps2_part(&out, edition, kind, material, &all);
        if (kind < TWIN_SKIN)
            trw_put_u32(&out, 0);
        trw_put_u32(materials, material);
    }
    trw_patch_u32(&out, 0, part_count);
    return trw_buffer_bytes(&out);
}
