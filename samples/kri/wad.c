// A WAD in the manner of The Mark of Kri: an island's terrain, an urn, and a ball of points.
// The game's headers are not known, so here a tag is followed by zeros.

#include <math.h>
#include <string.h>

#include "asset/math.h"
#include "ps2/textures.h"

enum { MAX_STRIP = 64, UV_AS_FLOATS = 0x64, UV_AS_NOTED = 0x63 };

typedef struct vertex {
    trw_vec3 position;
    trw_vec3 normal;
    trw_color color;
    trw_vec2 uv;
} vertex;

// Gives the place and colour of a surface at (u, v), which run from 0 to 1.
typedef vertex surface(float u, float v);

static vertex island(float u, float v)
{
    static const trw_color stops[] = {{30, 90, 150, 255},  {215, 200, 140, 255},
                                      {70, 140, 60, 255},  {35, 95, 45, 255},
                                      {115, 105, 95, 255}, {200, 200, 195, 255}};
    trw_color shades[32];
    art_gradient(shades, TRW_COUNT(shades), stops, TRW_COUNT(stops));
    float x = 2 * u - 1;
    float z = 2 * v - 1;
    float height = (1.05F - x * x - z * z) * (0.1F + 1.2F * art_noise(4 * u, 4 * v, 8, 21));
    height = fminf(fmaxf(height, 0), 1);
    return (vertex){{40 * x, 20 * height, 40 * z}, .color = shades[(int)(31 * height)]};
}

static vertex urn(float u, float v)
{
    float radius = 1.5F + 1.4F * sinf(5.6F * v) + 1.2F * v;
    bool is_band = (int)(v * 12) % 4 == 1;
    return (vertex){{radius * cosf(6.2831853F * u), 8 * v, -radius * sinf(6.2831853F * u)},
                    .color =
                        is_band ? (trw_color){50, 35, 30, 255} : (trw_color){205, 110, 60, 255}};
}

static vertex ball(float u, float v)
{
    float up = 3.1415927F * (0.9F * v - 0.45F);
    float around = 6.2831853F * u;
    return (vertex){.position = {cosf(up) * cosf(around), sinf(up), -cosf(up) * sinf(around)}};
}

static vertex vertex_of(surface *shape, float u, float v)
{
    vertex made = shape(u, v);
    trw_vec3 along = trw_subtract(shape(u + 0.01F, v).position, shape(u - 0.01F, v).position);
    trw_vec3 up = trw_subtract(shape(u, v + 0.01F).position, shape(u, v - 0.01F).position);
    made.normal = trw_normalize(trw_cross(along, up), (trw_vec3){0, 1, 0});
    made.uv = (trw_vec2){u, 1 - v};
    return made;
}

static void put_vector(trw_buffer *out, trw_vec3 vector)
{
    trw_put_f32(out, vector.x);
    trw_put_f32(out, vector.y);
    trw_put_f32(out, vector.z);
}

static void put_unpack(trw_buffer *out, uint8_t address, size_t count, uint8_t code)
{
    trw_put(out, (uint8_t[]){address, 0xC0, (uint8_t)count, code}, 4);
}

// Terrain has positions and colours. With a code for its UVs, a strip is a model's, and has all.
static void put_strip(trw_buffer *out, const vertex *strip, size_t count, uint8_t uv_code)
{
    trw_put(out, (uint8_t[]){4, 1, 0, 1}, 4); // STCYCL: each array fills every fourth row
    put_unpack(out, 2, count, 0x68);
    for (size_t i = 0; i < count; i++)
        put_vector(out, strip[i].position);
    if (uv_code)
        put_unpack(out, 3, count, 0x68);
    for (size_t i = 0; uv_code && i < count; i++)
        put_vector(out, strip[i].normal);
    put_unpack(out, 4, count, 0x6E);
    for (size_t i = 0; i < count; i++) {
        trw_color color = strip[i].color;
        trw_put(out, (uint8_t[]){color.red / 2, color.green / 2, color.blue / 2, 0x80}, 4);
    }
    if (uv_code)
        put_unpack(out, 5, count, uv_code);
    for (size_t i = 0; uv_code && i < count; i++) {
        trw_put_f32(out, strip[i].uv.x);
        trw_put_f32(out, strip[i].uv.y);
    }
    trw_put_u32(out, 0x17000000); // MSCNT
    trw_put_padding(out, 16);
}

// Rows `first` up to `end` of a surface that is cut into side x side squares.
static void put_rows(trw_buffer *out, surface *shape, unsigned side, unsigned first, unsigned end,
                     uint8_t uv_code)
{
    for (unsigned row = first; row < end; row++) {
        vertex strip[MAX_STRIP];
        size_t count = 0;
        for (unsigned column = 0; column <= side; column++) {
            float u = (float)column / (float)side;
            strip[count++] = vertex_of(shape, u, (float)(row + (uv_code != 0)) / (float)side);
            strip[count++] = vertex_of(shape, u, (float)(row + (uv_code == 0)) / (float)side);
        }
        put_strip(out, strip, count, uv_code);
    }
}

static void put_tag(trw_buffer *out, const char *tag, size_t zeros_before)
{
    trw_put_fill(out, 0, zeros_before);
    trw_put_text(out, tag);
    trw_put_fill(out, 0, 28 - zeros_before);
}

static trw_bytes make_terrain(trw_task *task, unsigned side)
{
    trw_buffer out = {.task = task};
    for (unsigned half = 0; half < 2; half++) {
        put_tag(&out, "PSR0", 0);
        put_rows(&out, island, side, half * side / 2, (half + 1) * side / 2, 0);
    }
    return trw_buffer_bytes(&out);
}

static trw_bytes make_model(trw_task *task, unsigned side, uint8_t uv_code)
{
    trw_buffer out = {.task = task};
    put_tag(&out, "MOD0", 8);
    put_rows(&out, urn, side, 0, side, uv_code);
    return trw_buffer_bytes(&out);
}

static trw_bytes make_points(trw_task *task, unsigned side)
{
    trw_buffer out = {.task = task};
    put_tag(&out, "BLS0", 0);
    for (unsigned row = 0; row < side; row++) {
        for (unsigned column = 0; column < side; column++) {
            vertex point =
                vertex_of(ball, (float)column / (float)side, (float)row / (float)(side - 1));
            put_vector(&out, point.position);
            trw_put_u32(&out, 0);
            put_vector(&out, point.normal);
            trw_put_f32(&out, 1);
        }
    }
    return trw_buffer_bytes(&out);
}

// ---- The archive ----

// The samples' names are in capitals already.
static uint32_t hash_of(const char *name)
{
    uint32_t hash = 0;
    while (*name)
        hash = hash * 131 + (uint8_t)*name++;
    return hash;
}

static trw_bytes make_directory(trw_task *task, const sample *members, size_t count)
{
    trw_buffer text = {.task = task};
    trw_buffer out = {.task = task};
    trw_put(&out, "\0\0\0\0DIR0\0\0\0\0", 12);
    for (size_t i = 0; i < count; i++) {
        trw_put_u32(&out, (uint32_t)text.size);
        trw_put(&text, members[i].path, strlen(members[i].path) + 1);
    }
    trw_put(&out, text.data, text.size);
    trw_patch_u32(&out, 8, (uint32_t)out.size - 12);
    return trw_buffer_bytes(&out);
}

static trw_bytes make_wad(trw_task *task, const sample *members, size_t count, size_t padding)
{
    trw_buffer out = {.task = task};
    trw_put_u32(&out, (uint32_t)count);
    for (size_t i = 0; i < count; i++) {
        trw_put_u32(&out, hash_of(members[i].path));
        trw_put_u64(&out, members[i].bytes.size);
        trw_put_u32(&out, 0);
    }
    trw_put_padding(&out, 2048);
    for (size_t i = 0; i < count; i++) {
        trw_put(&out, members[i].bytes.data, members[i].bytes.size);
        trw_put_padding(&out, padding);
    }
    return trw_buffer_bytes(&out);
}

void add_kri_samples(trw_task *task, sample_set *samples)
{
    trw_picture bricks = art_bricks(task, 64, 64, 256);
    trw_buffer texture = {.task = task};
    put_uploads(&texture, &bricks, 1);
    sample demo[] = {
        {.path = "DIRECTORY"},
        {"ISLAND.PST", make_terrain(task, 30)},
        {"URN.MOD", make_model(task, 24, UV_AS_FLOATS)},
        {"BALL.BLS", make_points(task, 16)},
        {"WALL.TEX", trw_buffer_bytes(&texture)},
    };
    demo[0].bytes = make_directory(task, demo + 1, TRW_COUNT(demo) - 1);
    add_sample(task, &samples->demo, "KRI/DEMO.WAD", make_wad(task, demo, TRW_COUNT(demo), 2048));

    sample small[] = {
        {.path = "DIRECTORY"},
        {"BALL.BLS", make_points(task, 3)},
        {"ISLAND.PST", make_terrain(task, 6)},
        {"URN.MOD", make_model(task, 6, UV_AS_NOTED)},
    };
    small[0].bytes = make_directory(task, small + 1, 1);
    add_sample(task, &samples->extra, "kri/NAMED.WAD", make_wad(task, small, 2, 2048));
    trw_bytes gapless = make_wad(task, small + 1, 3, 1);
    add_sample(task, &samples->extra, "kri/GAPLESS.WAD", gapless);
    if (trw_ok(task))
        add_sample(task, &samples->extra, "kri/NO_TABLE.WAD",
                   (trw_bytes){gapless.data + 2032, gapless.size - 2032});
}
