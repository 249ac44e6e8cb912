// A well as a TMD, with every kind of packet; loose, and within an unknown archive.

#include "ps1/tim.h"

enum { SIDES = 8, RINGS = 3, BRICKS_PAGE = 5, BRICKS_CLUT = 480 << 6 };
enum { UNLIT = 1, GRADED = 4, TEXTURED = 4, QUAD = 8, SMOOTH = 0x10 };

static const int16_t compass[SIDES][2] = {{10, 0},  {7, 7},   {0, 10},  {-7, 7},
                                          {-10, 0}, {-7, -7}, {0, -10}, {7, -7}};

static void put_vector(trw_buffer *out, int x, int y, int z)
{
    trw_put_u16(out, (uint16_t)x);
    trw_put_u16(out, (uint16_t)y);
    trw_put_u32(out, (uint16_t)z);
}

// A vertex has the normal of its side.
static void put_polygon(trw_buffer *out, uint8_t flag, uint8_t mode, const uint16_t *vertices)
{
    size_t start = out->size;
    size_t count = mode & QUAD ? 4 : 3;
    bool is_lit = !(flag & UNLIT);
    size_t colors = is_lit && mode & TEXTURED                  ? 0
                    : (is_lit ? flag & GRADED : mode & SMOOTH) ? count
                                                               : 1;
    size_t drawn = count * (mode & TEXTURED ? 2 : 1) + (mode & SMOOTH || colors > 1 ? count : 1);
    trw_put(out, (uint8_t[]){(uint8_t)drawn, 0, flag, mode}, 4);
    for (size_t i = 0; mode & TEXTURED && i < count; i++) {
        trw_put(out, (uint8_t[]){i & 1 ? 31 : 0, i & 2 ? 31 : 0}, 2);
        trw_put_u16(out, i == 0 ? BRICKS_CLUT : i == 1 ? BRICKS_PAGE : 0);
    }
    for (size_t i = 0; i < colors; i++)
        trw_put(
            out,
            (uint8_t[]){128, (uint8_t)(100 - 20 * i), 60, i == 0 && !(mode & TEXTURED) ? mode : 0},
            4);
    for (size_t i = 0; i < count; i++) {
        if (is_lit && (i == 0 || mode & SMOOTH))
            trw_put_u16(out, vertices[i] % SIDES);
        trw_put_u16(out, vertices[i]);
    }
    trw_put_padding(out, 4);
    if (trw_ok(out->task))
        out->data[start + 1] = (uint8_t)((out->size - start) / 4 - 1);
}

// Its wall has two rows: a kind of quad on each side of one, and of triangle on the other.
static uint32_t put_wall(trw_buffer *out)
{
    static const uint8_t kinds[][2] = {{0, 0x24}, {0, 0x34},      {UNLIT, 0x25}, {UNLIT, 0x35},
                                       {0, 0x20}, {GRADED, 0x30}, {UNLIT, 0x21}, {UNLIT, 0x31}};
    for (size_t i = 0; i < SIDES; i++) {
        uint16_t side = (uint16_t)i;
        uint16_t next = (uint16_t)((side + 1) % SIDES);
        put_polygon(out, kinds[side][0], kinds[side][1] | QUAD,
                    (uint16_t[]){side, next, side + SIDES, next + SIDES});
        put_polygon(out, kinds[side][0], kinds[side][1],
                    (uint16_t[]){side + SIDES, next + SIDES, side + 2 * SIDES});
        put_polygon(out, kinds[side][0], kinds[side][1],
                    (uint16_t[]){next + 2 * SIDES, side + 2 * SIDES, next + SIDES});
    }
    return 3 * SIDES;
}

// A rope, with a sprite for its bucket.
static uint32_t put_rope(trw_buffer *out)
{
    static const uint32_t words[] = {0x40010203,
                                     0x403070A0,
                                     0 | 1 << 16,
                                     0x50010304,
                                     0x503070A0,
                                     0x00FFFFFF,
                                     1 | 2 << 16,
                                     0x7C010204,
                                     2 | BRICKS_PAGE << 16,
                                     (uint32_t)BRICKS_CLUT << 16};
    for (size_t i = 0; i < TRW_COUNT(words); i++)
        trw_put_u32(out, words[i]);
    return 3;
}

static trw_bytes make_well(trw_task *task)
{
    enum { TABLE_SIZE = 2 * 28 };
    trw_buffer body = {.task = task};
    uint32_t wall_count = put_wall(&body);
    uint32_t rope_at = TABLE_SIZE + (uint32_t)body.size;
    uint32_t rope_count = put_rope(&body);
    uint32_t vertices_at = TABLE_SIZE + (uint32_t)body.size;
    for (int i = 0; i < RINGS * SIDES; i++)
        put_vector(&body, 10 * compass[i % SIDES][0], -120 + 60 * (i / SIDES),
                   10 * compass[i % SIDES][1]);
    put_vector(&body, -100, -240, 0);
    put_vector(&body, 0, -240, 0);
    put_vector(&body, 0, -160, 0);
    uint32_t normals_at = TABLE_SIZE + (uint32_t)body.size;
    for (int i = 0; i < SIDES; i++)
        put_vector(&body, 410 * compass[i][0], 0, 410 * compass[i][1]);

    const uint32_t header[] = {0x41,
                               0,
                               2,
                               vertices_at,
                               RINGS * SIDES,
                               normals_at,
                               SIDES,
                               TABLE_SIZE,
                               wall_count,
                               0,
                               vertices_at + 8 * RINGS * SIDES,
                               3,
                               normals_at + 8 * SIDES,
                               0,
                               rope_at,
                               rope_count,
                               0};
    trw_buffer out = {.task = task};
    for (size_t i = 0; i < TRW_COUNT(header); i++)
        trw_put_u32(&out, header[i]);
    trw_put(&out, body.data, body.size);
    return trw_buffer_bytes(&out);
}

void add_tmd_samples(trw_task *task, sample_set *samples)
{
    trw_bytes well = make_well(task);
    trw_picture bricks = art_bricks(task, 32, 32, 16);
    trw_buffer tim = {.task = task};
    put_tim(&tim, &bricks, 4);
    add_sample(task, &samples->extra, "tmd/WELL.TMD", well);
    add_sample(task, &samples->extra, "tmd/WELL.TIM", trw_buffer_bytes(&tim));

    trw_buffer archive = {.task = task};
    trw_put_fill(&archive, 0xEE, 16);
    trw_put(&archive, well.data, well.size);
    trw_put(&archive, tim.data, tim.size);
    add_sample(task, &samples->extra, "tmd/STAGE.BIN", trw_buffer_bytes(&archive));
}
