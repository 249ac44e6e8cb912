// Meshes in VIF packets, as games of no known format would hold them, and a recipe for one.

#include <math.h>

#include "art.h"
#include "asset/math.h"
#include "samples.h"

enum {
    STCYCL = 0x01,
    ITOP = 0x04,
    STMOD = 0x05,
    MSCAL = 0x14,
    STROW = 0x30,
    BYTES = 0x62,
    FLOAT_PAIRS = 0x64,
    SHORT_PAIRS = 0x65,
    FLOAT_TRIPLES = 0x68,
    BYTE_TRIPLES = 0x6A,
    WORDS = 0x6C,
    SHORTS = 0x6D,
    FOUR_BYTES = 0x6E,
    RELATIVE = 0x8000,
    UNSIGNED = 0x4000,
    SKIP_FLAG = 0x8000,
    REF_TAG = 0x30,
    CNT_TAG = 0x10,
    RET_TAG = 0x60,
    SIDES = 16, // of a turned shape
    STRIP = 2 * (SIDES + 1),
    UNIT = 256,
};

typedef struct vertex {
    trw_vec3 position;
    trw_vec3 normal;
    trw_vec2 uv;
    trw_color color;
} vertex;

// A point of a profile, and the colour from there to the next. 128 is full brightness.
typedef struct ring {
    float radius;
    float height;
    trw_color color;
} ring;

#define WHITE                                                                                      \
    {                                                                                              \
        124, 122, 114, 128                                                                         \
    }
#define RED                                                                                        \
    {                                                                                              \
        112, 26, 22, 128                                                                           \
    }
#define SLATE                                                                                      \
    {                                                                                              \
        30, 36, 44, 128                                                                            \
    }
#define LIGHT                                                                                      \
    {                                                                                              \
        128, 114, 50, 128                                                                          \
    }
#define GRASS                                                                                      \
    {                                                                                              \
        44, 84, 36, 128                                                                            \
    }
#define ROCK                                                                                       \
    {                                                                                              \
        66, 62, 58, 128                                                                            \
    }

static const ring ISLET[] = {{4.4F, -1.2F, ROCK},
                             {4, -0.6F, ROCK},
                             {3.2F, -0.2F, GRASS},
                             {2.2F, 0, GRASS},
                             {0.9F, 0.1F, GRASS}};
static const ring TOWER[] = {{1.5F, 0, ROCK},      {1.45F, 0.5F, WHITE}, {1.3F, 1.7F, RED},
                             {1.17F, 2.9F, WHITE}, {1.05F, 4.1F, RED},   {0.95F, 5.3F, SLATE},
                             {1.4F, 5.7F, SLATE},  {1.4F, 6, SLATE},     {0.7F, 6.02F, SLATE}};
static const ring LANTERN[] = {{0.7F, 6, LIGHT},  {0.7F, 7, SLATE},     {1.05F, 7.02F, RED},
                               {0.6F, 7.6F, RED}, {0.12F, 7.9F, SLATE}, {0.02F, 8.6F, SLATE}};

// Vertex `index` of the strip between a ring and the next. Rings below the tower are rugged.
static vertex vertex_of(const ring *band, unsigned index)
{
    const ring *own = band + index % 2;
    unsigned side = index / 2 % SIDES;
    float angle = 2 * TRW_PI * (float)side / SIDES;
    float radius =
        own->radius *
        (own->radius > 2 ? 0.8F + 0.4F * art_noise((float)side / 2, own->height, SIDES / 2, 7) : 1);
    float rise = band[1].height - band->height;
    trw_vec3 normal = {rise * cosf(angle), band->radius - band[1].radius, rise * sinf(angle)};
    return (vertex){{radius * cosf(angle), own->height, radius * sinf(angle)},
                    trw_normalize(normal, normal),
                    {(float)(index - index % 2) / (2 * SIDES), own->height / 10},
                    band->color};
}

static void put_command(trw_buffer *out, unsigned code, unsigned immediate, unsigned count)
{
    trw_put_padding(out, 4);
    trw_put_u32(out, code << 24 | count << 16 | immediate);
}

static void put_floats(trw_buffer *out, trw_vec3 vector)
{
    trw_put_f32(out, vector.x);
    trw_put_f32(out, vector.y);
    trw_put_f32(out, vector.z);
}

static void put_shorts(trw_buffer *out, trw_vec3 vector, unsigned last)
{
    const float values[] = {vector.x, vector.y, vector.z};
    for (size_t i = 0; i < TRW_COUNT(values); i++)
        trw_put_u16(out, (uint16_t)lroundf(values[i] * UNIT));
    trw_put_u16(out, (uint16_t)last);
}

static void put_words(trw_buffer *out, uint32_t x, uint32_t y)
{
    trw_put_u32(out, x);
    trw_put_u32(out, y);
    trw_put_u64(out, 0);
}

// Two bands in each batch, in interleaved arrays, with a flag on the first two of each strip.
static void put_flagged_batch(trw_buffer *out, const ring *bands, unsigned count)
{
    static const unsigned types[] = {SHORTS, BYTE_TRIPLES, SHORT_PAIRS, FOUR_BYTES};
    put_command(out, STCYCL, 0x104, 0);
    for (unsigned slot = 0; slot < TRW_COUNT(types); slot++) {
        put_command(out, types[slot], RELATIVE | (types[slot] == FOUR_BYTES ? UNSIGNED : 0) | slot,
                    count * STRIP);
        for (unsigned i = 0; i < count * STRIP; i++) {
            vertex own = vertex_of(bands + i / STRIP, i % STRIP);
            const int8_t normal[] = {(int8_t)(127 * own.normal.x), (int8_t)(127 * own.normal.y),
                                     (int8_t)(127 * own.normal.z)};
            if (types[slot] == SHORTS)
                put_shorts(out, own.position, i % STRIP < 2 ? SKIP_FLAG : 0);
            else if (types[slot] == BYTE_TRIPLES)
                trw_put(out, normal, sizeof normal);
            else if (types[slot] == SHORT_PAIRS)
                trw_put_u32(out, (uint32_t)(uint16_t)(int)(4096 * own.uv.y) << 16 |
                                     (uint16_t)(4096 * own.uv.x));
            else
                trw_put(out, &own.color, sizeof own.color);
        }
    }
    put_command(out, MSCAL, 0, 0);
}

static void put_chain(trw_buffer *out, const ring *rings, unsigned ring_count)
{
    size_t start = out->size;
    put_words(out, 0, 0);
    for (unsigned i = 0; i + 1 < ring_count; i += 2)
        put_flagged_batch(out, rings + i, TRW_MIN(ring_count - 1 - i, 2));
    trw_put_padding(out, 16);
    trw_patch_u32(out, start, (uint32_t)RET_TAG << 24 | (uint32_t)(out->size - start - 16) / 16);
}

static trw_bytes make_lighthouse(trw_task *task)
{
    trw_buffer out = {.task = task};
    trw_put_text(&out, "a format that Trowel does not know");
    trw_put_padding(&out, 64);
    put_chain(&out, ISLET, TRW_COUNT(ISLET));
    put_chain(&out, TOWER, TRW_COUNT(TOWER));
    put_chain(&out, LANTERN, TRW_COUNT(LANTERN));
    return trw_buffer_bytes(&out);
}

// One array of records: a header that counts them, then a position and a normal for each.
static trw_bytes make_records(trw_task *task)
{
    trw_buffer out = {.task = task};
    put_command(&out, STCYCL, 0x101, 0);
    put_command(&out, WORDS, RELATIVE, 2 + 2 * (8 + 10));
    for (unsigned run = 0; run < 2; run++) {
        put_words(&out, 1, 8 + 2 * run);
        for (unsigned i = 0; i < 2 * (8 + 2 * run); i++) {
            vertex own = vertex_of(TOWER + 1 + run, i / 2);
            put_floats(&out, i % 2 ? own.normal : own.position);
            trw_put_f32(&out, (float)(1 - i % 2));
        }
    }
    put_command(&out, MSCAL, 0, 0);
    return trw_buffer_bytes(&out);
}

// Two strips whose lengths are given in triangles, and indices into three rings of vertices.
static trw_bytes make_indices(trw_task *task)
{
    trw_buffer out = {.task = task};
    put_command(&out, STCYCL, 0x101, 0);
    put_command(&out, BYTES, RELATIVE | UNSIGNED, 2);
    trw_put_u16(&out, 14 << 8 | 14);
    put_command(&out, FLOAT_TRIPLES, RELATIVE | 2, 3 * 8);
    for (unsigned i = 0; i < 3 * 8; i++)
        put_floats(&out, vertex_of(TOWER + 1 + i / 8, 2 * (i % 8)).position);
    put_command(&out, BYTES, RELATIVE | UNSIGNED | 40, 2 * 16);
    for (unsigned i = 0; i < 2 * 16; i++)
        trw_put_u8(&out, (uint8_t)(8 * (i / 16 + i % 2) + i % 16 / 2));
    put_command(&out, MSCAL, 0, 0);
    return trw_buffer_bytes(&out);
}

// Positions that a tag refers to, at an odd offset, with ROW added, and each with a slot of its
// own.
static trw_bytes make_references(trw_task *task)
{
    enum { COUNT = 24, CHAIN_QUADWORDS = 6 };
    trw_buffer chain = {.task = task};
    trw_put_u64(&chain, CNT_TAG << 24 | 1);
    put_command(&chain, STMOD, 1, 0);
    put_command(&chain, STROW, 0, 0);
    put_words(&chain, 1000, 2000);
    const unsigned types[] = {SHORTS, FLOAT_PAIRS};
    for (unsigned i = 0; i < 2; i++) {
        trw_put_u32(&chain, REF_TAG << 24 | COUNT / 2);
        trw_put_u32(&chain, CHAIN_QUADWORDS + i * COUNT / 2);
        put_command(&chain, i ? STMOD : STCYCL, i ? 0 : 0x102, 0);
        put_command(&chain, types[i], RELATIVE | i, COUNT);
    }
    put_words(&chain, (uint32_t)RET_TAG << 24 | 1, 0);
    put_words(&chain, ITOP << 24 | COUNT, MSCAL << 24);
    for (unsigned i = 0; i < COUNT; i++)
        put_shorts(&chain, vertex_of(TOWER + 1, i * 7 % COUNT).position, 1 + 3 * (i * 7 % COUNT));
    for (unsigned i = 0; i < COUNT; i++) {
        trw_put_f32(&chain, vertex_of(TOWER + 1, i * 7 % COUNT).uv.x);
        trw_put_f32(&chain, vertex_of(TOWER + 1, i * 7 % COUNT).uv.y);
    }
    trw_buffer out = {.task = task};
    trw_put_text(&out, "odd");
    trw_put(&out, chain.data, chain.size);
    return trw_buffer_bytes(&out);
}

static const char RECIPE[] =
    "{\"version\":1,\"layouts\":[{\"layout\":\"62u 68 "
    "62u\",\"scale\":[1,2,1],\"up\":\"z\",\"readings\":[\n"
    "{\"when\":{\"at\":\"a1.x\",\"is\":3},\"draw\":\"nothing\"},\n"
    "{\"records\":{\"b\":{\"header\":1,\"rows\":2}},\"runs\":{\"count\":\"x\"},\"position\":\"b1."
    "xyz\",\"count\":\"itop\"},\n"
    "{\"position\":\"b.xyz\",\"normal\":\"b.zyx\",\"uv\":{\"at\":\"b.x "
    "c.x\",\"unit\":2},\"color\":\"b.xyz\",\n"
    "\"indices\":{\"at\":\"c.x\",\"mask\":\"0x7F\"},\"lengths\":{\"at\":\"a.x\",\"base\":-2,"
    "\"step\":1},\n"
    "\"flag\":{\"at\":\"c.x\",\"mask\":128,\"means\":\"skip\"},\"runs_on\":true}]}]}\n";

void add_packet_samples(trw_task *task, sample_set *samples)
{
    add_sample(task, &samples->demo, "PS2/LIGHTHSE.BIN", make_lighthouse(task));
    add_sample(task, &samples->extra, "scan/RECORDS.BIN", make_records(task));
    add_sample(task, &samples->extra, "scan/REFERENCES.BIN", make_references(task));
    add_sample(task, &samples->extra, "scan/INDICES.BIN", make_indices(task));
    add_sample(task, &samples->extra, "scan/INDICES.recipe",
               (trw_bytes){(const uint8_t *)RECIPE, sizeof RECIPE - 1});
}
