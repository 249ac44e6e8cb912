// A walking figure of our own, in the files that a unit of Final Fantasy Tactics has, and two of
// the game's headerless pictures.

#include "ps1/tim.h"

enum { WIDTH = 256, PLAIN_ROWS = 256, PACKED_ROWS = 200, BAND_ROWS = 32, PALETTE_SIZE = 32 };
enum { OUTLINE = 1, SKIN, COAT, BOOTS, HAT, BACKDROP };

// Pieces of 16x16, by their column in units of 8 pixels.
enum {
    HEAD = 0,
    BODY = 2,
    STANDING = 4,
    STRIDING = 6,
    SIZE_16_BY_16 = 2 << 10,
    MIRRORED = 1 << 14
};

static void put_colors(trw_buffer *out, trw_color coat, uint16_t backdrop)
{
    const trw_color colors[] = {{24, 16, 32, 255},  {240, 192, 144, 255}, coat,
                                {112, 72, 40, 255}, {232, 184, 48, 255},  {200, 184, 152, 255}};
    size_t start = out->size;
    trw_put_u16(out, backdrop);
    for (size_t i = 0; i < TRW_COUNT(colors); i++)
        trw_put_u16(out, trw_color_to_555(colors[i]));
    trw_put_fill(out, 0, PALETTE_SIZE - (out->size - start));
}

static void put_palettes(trw_buffer *out, uint16_t backdrop)
{
    put_colors(out, (trw_color){56, 96, 200, 255}, backdrop);
    put_colors(out, (trw_color){200, 56, 48, 255}, backdrop);
    trw_put_fill(out, 0, (uint64_t)6 * PALETTE_SIZE);
}

static void draw_box(uint8_t *rows, size_t left, size_t top, size_t width, size_t height,
                     uint8_t color)
{
    for (size_t y = 0; y < height; y++) {
        for (size_t x = 0; x < width; x++) {
            bool is_edge = x == 0 || y == 0 || x == width - 1 || y == height - 1;
            rows[(top + y) * WIDTH + left + x] = is_edge ? OUTLINE : color;
        }
    }
}

// The arm is lower in the plain rows than in the others.
static void draw_pieces(uint8_t *rows, size_t arm_top)
{
    draw_box(rows, 3, 5, 10, 11, SKIN);
    draw_box(rows, 1, 2, 14, 5, HAT);
    draw_box(rows, 9, 9, 1, 2, OUTLINE);
    draw_box(rows, 19, 0, 10, 14, COAT);
    draw_box(rows, 24, arm_top, 8, 4, SKIN);
    draw_box(rows, 37, 0, 6, 10, BOOTS);
    draw_box(rows, 50, 0, 5, 8, BOOTS);
    draw_box(rows, 56, 0, 6, 10, BOOTS);
}

static void put_rows(trw_buffer *out, const uint8_t *rows, size_t count)
{
    for (size_t i = 0; i < count * WIDTH; i += 2)
        trw_put_u8(out, (uint8_t)(rows[i] | rows[i + 1] << 4));
}

// Every run of zeros takes the longest form, which the game's own files keep for long ones.
static void put_compressed(trw_buffer *out, const uint8_t *rows)
{
    trw_buffer nibbles = {.task = out->task};
    for (size_t at = 0, end = (size_t)PACKED_ROWS * WIDTH; at < end;) {
        size_t run = 0;
        while (at + run < end && run < 4095 && !rows[(at + run) ^ 1])
            run++;
        if (run)
            trw_put(&nibbles, (uint8_t[]){0, 8, run & 15, run >> 4 & 15, (uint8_t)(run >> 8)}, 5);
        else
            trw_put_u8(&nibbles, rows[at ^ 1]);
        at += TRW_MAX(run, 1);
    }
    trw_put_padding(&nibbles, 2);
    for (size_t i = 0; i < nibbles.size && trw_ok(out->task); i += 2)
        trw_put_u8(out, (uint8_t)(nibbles.data[i] << 4 | nibbles.data[i + 1]));
}

static uint8_t *sheet_with_arm_at(trw_task *task, size_t arm_top)
{
    uint8_t *rows = trw_new(task, uint8_t, (size_t)PLAIN_ROWS * WIDTH);
    if (rows)
        draw_pieces(rows, arm_top);
    return rows;
}

static trw_bytes make_sprite(trw_task *task)
{
    trw_buffer out = {.task = task};
    const uint8_t *plain = sheet_with_arm_at(task, 7);
    const uint8_t *packed = sheet_with_arm_at(task, 3);
    uint8_t *band = trw_new(task, uint8_t, (size_t)BAND_ROWS * WIDTH);
    if (!plain || !packed || !band)
        return (trw_bytes){0};
    draw_box(band, 80, 0, 48, 32, BACKDROP);
    draw_box(band, 92, 6, 26, 20, SKIN);
    draw_box(band, 86, 3, 10, 26, HAT);
    put_palettes(&out, 0);
    put_palettes(&out, 0x4EF9);
    put_rows(&out, plain, PLAIN_ROWS);
    put_rows(&out, band, BAND_ROWS);
    put_compressed(&out, packed);
    return trw_buffer_bytes(&out);
}

static trw_bytes make_poses(trw_task *task)
{
    trw_buffer out = {.task = task};
    const uint8_t *rows = sheet_with_arm_at(task, 0);
    if (rows)
        put_rows(&out, rows, PLAIN_ROWS);
    return trw_buffer_bytes(&out);
}

// Frames 0 to 2 are from the plain rows, 3 from the compressed ones, and 4 from the SP2.
static trw_bytes make_frames(trw_task *task)
{
    enum { FRAME_SIZE = 2 + 3 * 4 };
    const uint16_t legs[] = {STANDING, STRIDING, STRIDING | MIRRORED, STANDING, STANDING};
    trw_buffer out = {.task = task};
    trw_put_u32(&out, 8);
    trw_put_u16(&out, 3);
    trw_put_u16(&out, 4);
    for (uint32_t i = 0; i < 256; i++)
        trw_put_u32(&out, i < TRW_COUNT(legs) ? i * FRAME_SIZE : 0);
    trw_put_u16(&out, TRW_COUNT(legs) * FRAME_SIZE);
    for (size_t i = 0; i < TRW_COUNT(legs); i++) {
        const uint16_t words[] = {HEAD, BODY, legs[i]};
        const int8_t tops[] = {-37, -22, -10};
        trw_put_u16(&out, TRW_COUNT(words) - 1);
        for (size_t piece = 0; piece < TRW_COUNT(words); piece++) {
            trw_put(&out, (int8_t[]){-8, tops[piece]}, 2);
            trw_put_u16(&out, words[piece] | SIZE_16_BY_16);
        }
    }
    return trw_buffer_bytes(&out);
}

// A walk that loops, a pose, the walk again, and a wave with a sound in it.
static trw_bytes make_sequences(trw_task *task)
{
    static const uint8_t steps[] = {0, 8, 1,    10,   0, 8, 2, 10, 0xFF, 0xD5, 0,   0,
                                    0, 6, 0xFF, 0xD4, 9, 3, 6, 4,  12,   0xFF, 0xFF};
    static const uint32_t offsets[] = {0, 10, 0, 12};
    trw_buffer out = {.task = task};
    trw_put_u16(&out, 3);
    trw_put_u16(&out, 3);
    for (size_t i = 0; i < 256; i++)
        trw_put_u32(&out, i < TRW_COUNT(offsets) ? offsets[i] : UINT32_MAX);
    trw_put_u16(&out, sizeof steps);
    trw_put(&out, steps, sizeof steps);
    return trw_buffer_bytes(&out);
}

static trw_bytes make_chapter(trw_task *task)
{
    trw_buffer out = {.task = task};
    trw_picture picture = art_sunset(task, WIDTH, 62, 16);
    put_ps1_indices(&out, &picture);
    trw_put_fill(&out, 0, 0x1FE0 - 62 * WIDTH / 2);
    put_ps1_palette(&out, &picture);
    return trw_buffer_bytes(&out);
}

// Forty faces, each in a hat of its own colour.
static trw_bytes make_faces(trw_task *task)
{
    trw_buffer out = {.task = task};
    uint8_t *rows = trw_new(task, uint8_t, (size_t)240 * WIDTH);
    for (size_t i = 0; rows && i < 40; i++) {
        draw_box(rows, i % 8 * 32 + 6, i / 8 * 48 + 14, 20, 26, SKIN);
        draw_box(rows, i % 8 * 32 + 3, i / 8 * 48 + 8, 26, 10, COAT);
    }
    if (rows)
        put_rows(&out, rows, 240);
    for (unsigned i = 0; i < 64; i++)
        put_colors(&out, (trw_color){(uint8_t)(i % 8 * 32), (uint8_t)(i / 8 * 32), 160, 255}, 0);
    return trw_buffer_bytes(&out);
}

void add_fft_sprite_samples(trw_task *task, sample_set *samples)
{
    // The game gives a sprite of this name the tables of the same name.
    add_sample(task, &samples->extra, "fft/BATTLE/CYOKO.SPR", make_sprite(task));
    add_sample(task, &samples->extra, "fft/BATTLE/CYOKO.SHP", make_frames(task));
    add_sample(task, &samples->extra, "fft/BATTLE/CYOKO.SEQ", make_sequences(task));
    add_sample(task, &samples->extra, "fft/BATTLE/CYOKO2.SP2", make_poses(task));
    add_sample(task, &samples->extra, "fft/EVENT/CHAPTER1.BIN", make_chapter(task));
    add_sample(task, &samples->extra, "fft/EVENT/WLDFACE4.BIN", make_faces(task));
}
