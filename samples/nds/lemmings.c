// A Lemmings DS level with its archive and objects, and the object database.

#include <string.h>

#include "nds/nds.h"

enum { HEIGHT = 168, ARROW_COLOR = 15 };
enum { ERASES = 1, PAINTS = 2, BEHIND = 6, SWAPS = 8 };
enum { HILLS, BRICK, BOULDER, SUN, TEXTURE_COUNT, SOLID = TEXTURE_COUNT };
enum { EXIT, ENTRANCE, WATER = 5 };

static void put_bytes(trw_buffer *out, trw_bytes bytes)
{
    trw_put(out, bytes.data, bytes.size);
}

static void put_words(trw_buffer *out, const int32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        trw_put_u32(out, (uint32_t)words[i]);
}

#define PUT_WORDS(out, ...)                                                                        \
    put_words(out, (const int32_t[]){__VA_ARGS__}, TRW_COUNT(((const int32_t[]){__VA_ARGS__})))

static void put_name(trw_buffer *out, const char *name, size_t size)
{
    trw_put_text(out, name);
    trw_put_fill(out, 0, size - strlen(name));
}

static trw_bytes finish(trw_buffer *out)
{
    trw_patch_u32(out, 0, (uint32_t)out->size);
    return trw_buffer_bytes(out);
}

static void put_texture(trw_buffer *out, const trw_picture *texture, const char *name)
{
    trw_bytes pixels = nds_pixels(out->task, texture);
    PUT_WORDS(out, (int32_t)pixels.size + (name ? 32 : 12), (int32_t)texture->width,
              (int32_t)texture->height);
    if (name) {
        trw_put_u32(out, 0);
        put_name(out, name, 16);
    }
    put_bytes(out, pixels);
}

// All but the boulder, which levels embed.
static trw_bytes make_archive(trw_task *task, const trw_picture *textures)
{
    static const size_t stored[] = {HILLS, BRICK, SUN};
    trw_buffer out = {.task = task};
    PUT_WORDS(&out, 0, 5, 2, 1);
    put_bytes(&out, nds_palette(task, &textures[SUN], 256));
    trw_put_fill(&out, 0, 4 * TRW_COUNT(stored));
    for (size_t i = 0; i < TRW_COUNT(stored); i++) {
        trw_patch_u32(&out, 0x210 + 4 * i, (uint32_t)out.size);
        put_texture(&out, &textures[stored[i]], trw_format_text(task, "Conv %3zu", i));
    }
    return finish(&out);
}

// Its anchor is the middle of its foot.
static trw_bytes make_object(trw_task *task, int32_t kind, const char *name,
                             trw_picture (*draw)(trw_task *, unsigned))
{
    enum { FRAMES = 3 };
    trw_picture first = draw(task, 0);
    int32_t width = (int32_t)first.width;
    int32_t height = (int32_t)first.height;
    trw_buffer out = {.task = task};
    PUT_WORDS(&out, 0, 7, kind, width, height, FRAMES, FRAMES, 0, FRAMES - 1, width / 2, height, -2,
              -4, 2, 0, 1);
    put_name(&out, name, 16);
    put_bytes(&out, nds_palette(task, &first, 16));
    trw_put_fill(&out, 0, 4 * (size_t)FRAMES);
    for (unsigned i = 0; i < FRAMES; i++) {
        trw_picture frame = draw(task, i);
        trw_patch_u32(&out, 0x70 + 4 * (size_t)i, (uint32_t)out.size);
        PUT_WORDS(&out, 8 + width * height, 0);
        trw_put(&out, frame.indices, trw_pixel_count(&frame));
    }
    return finish(&out);
}

// ---- The level ----

typedef struct piece {
    int32_t texture, flags;
    int32_t left, top, right, bottom;
    int32_t origin_x, origin_y, scale_x, scale_y;
} piece;

static const piece pieces[] = {
    {HILLS, 0, 0, 72, 1599, 167, 0, 0, 256, 256},
    {SUN, BEHIND, 1380, 10, 1427, 57, 0, 0, 256, 256},
    {BRICK, BEHIND, 420, 56, 467, 167, 0, 0, 256, 256},
    {BRICK, 0, 404, 40, 483, 55, 0, 0, 256, 256},
    {SOLID, ERASES, 700, 0, 899, 167, 0, 0, 0, 0},
    {BRICK, SWAPS, 684, 96, 699, 167, 0, 0, 256, 256},
    {BRICK, SWAPS, 900, 96, 915, 167, 0, 3840, 256, -256},
    {BRICK, 0, 668, 88, 779, 95, 0, 0, 256, 256},
    {BRICK, 0, 820, 88, 931, 95, 7936, 0, -256, 256},
    {BOULDER, ERASES, 1040, 132, 1132, 162, 0, 0, 85, 256},
    {BOULDER, BEHIND, 250, 84, 311, 145, 0, 0, 128, 128},
    {BOULDER, PAINTS, 560, 136, 590, 166, 0, 0, 256, 256},
    {BRICK, 0, 1232, 80, 1327, 167, 0, 0, 128, 128},
};

static const int32_t arrows[] = {420, 56, 467, 167};

static int64_t texel_along(int32_t origin, int32_t scale, int32_t distance, uint32_t size)
{
    int64_t period = 256 * (int64_t)size;
    return ((origin + (int64_t)distance * scale) % period + period) % period / 256;
}

// Straight from the format's formula, so that the thumbnail is a test of the library's drawing.
static uint8_t terrain_at(const trw_picture *textures, int32_t x, int32_t y)
{
    static const uint16_t arrow[16] = {0, 0x200, 0x600, 0xE00, 0x1E00, 0xE00, 0x600, 0x200,
                                       0, 0x002, 0x006, 0x00E, 0x001E, 0x00E, 0x006, 0x002};
    uint8_t pixel = 0;
    for (const piece *each = pieces; each < pieces + TRW_COUNT(pieces); each++) {
        if (x < each->left || x > each->right || y < each->top || y > each->bottom ||
            (each->flags & PAINTS && (pixel == 0) != ((each->flags & BEHIND) == BEHIND)))
            continue;
        uint8_t ink = 1;
        if (each->texture != SOLID) {
            const trw_picture *texture = &textures[each->texture];
            int32_t distances[] = {x - each->left, y - each->top};
            bool swaps = each->flags & SWAPS;
            ink = texture->indices[texel_along(each->origin_y, each->scale_y, distances[!swaps],
                                               texture->height) *
                                       texture->width +
                                   texel_along(each->origin_x, each->scale_x, distances[swaps],
                                               texture->width)];
        }
        pixel = !ink ? pixel : each->flags & ERASES ? 0 : ink;
    }
    bool is_one_way = x >= arrows[0] && y >= arrows[1] && x <= arrows[2] && y <= arrows[3];
    return pixel && is_one_way && arrow[y % 16] >> x % 16 & 1 ? ARROW_COLOR : pixel;
}

static void put_piece(trw_buffer *out, const piece *each)
{
    static const uint32_t numbers[] = {[HILLS] = 0, [BRICK] = 1, [BOULDER] = 0x80000000, [SUN] = 0};
    int32_t type = each->texture == SOLID ? 2 : each->texture == SUN;
    PUT_WORDS(out, type, each->flags, each->left, each->top, each->right, each->bottom);
    if (each->texture == SOLID) {
        trw_put_u32(out, 1);
        return;
    }
    PUT_WORDS(out, each->origin_x, each->origin_y, each->scale_x, each->scale_y);
    trw_put_u32(out, numbers[each->texture]);
    for (unsigned i = 0; i < (type ? 256U : 16U); i++)
        trw_put_u8(out, (uint8_t)i);
}

static void skip_to(trw_buffer *out, size_t offset)
{
    trw_put_fill(out, 0, offset - out->size);
}

// One object, or one area: a count, and then the first item of each column.
static void put_table(trw_buffer *out, size_t offset, trw_bytes palette, size_t room,
                      const int32_t *values, size_t count)
{
    skip_to(out, offset);
    trw_put_u32(out, 1);
    trw_put_fill(out, 0, palette.size ? 4 : 0);
    put_bytes(out, palette);
    for (size_t i = 0; i < count; i++) {
        put_words(out, &values[i], 1);
        trw_put_fill(out, 0, 4 * (room - 1));
    }
}

static trw_bytes make_level(trw_task *task, const trw_picture *textures)
{
    trw_buffer out = {.task = task};
    PUT_WORDS(&out, 0, 7);
    put_name(&out, "meow!v5", 8);
    for (int32_t i = 0; i < 240 * 32 && trw_ok(task); i++)
        trw_put_u8(&out,
                   terrain_at(textures, (i / 256 * 8 + i % 8) * 13653 >> 11, i / 8 % 32 * 21 >> 2));
    put_name(&out, "Mind the gap", 32);
    put_name(&out, "Over the tower and across the moat", 64);
    PUT_WORDS(&out, 40, 30, 50, 5);
    put_name(&out, "Gentle", 16);
    PUT_WORDS(&out, 128, 84);
    trw_put(&out, (const uint8_t[]){2, 2, 1, 3, 20, 5, 0, 4}, 8);
    put_bytes(&out, nds_palette(task, &textures[SUN], 256));

    trw_picture door = nds_door(task, 0);
    trw_bytes colors = nds_palette(task, &door, 16);
    put_table(&out, 0x20A0, colors, 16, (const int32_t[]){100, 40, 1}, 3);
    put_table(&out, 0x2188, colors, 16, (const int32_t[]){1280, 80}, 2);
    put_table(&out, 0x3544, colors, 16, (const int32_t[]){700, 899, HEIGHT, 1}, 4);
    put_table(&out, 0x3A70, (trw_bytes){0}, 64,
              (const int32_t[]){arrows[0], arrows[1], arrows[2], arrows[3], 1}, 5);
    put_name(&out, "meadow", 32);
    PUT_WORDS(&out, ARROW_COLOR, 1, 0, TRW_COUNT(pieces));
    put_texture(&out, &textures[BOULDER], NULL);
    for (size_t i = 0; i < TRW_COUNT(pieces); i++)
        put_piece(&out, &pieces[i]);
    return finish(&out);
}

static trw_bytes make_database(trw_task *task, const trw_picture *textures)
{
    trw_buffer out = {.task = task};
    trw_picture pebble = nds_boulder(task, 7);
    trw_picture sun = nds_sun(task, 8);
    trw_put_text(
        &out, "typedef struct {\n\tint width, height;\n\tconst unsigned char *data;\n} TEXTURE;\n\n"
              "// brick, 32x16@4\n");
    put_c_array(&out, "brickBitmap", 1, nds_pixels(task, &textures[BRICK]));
    put_c_array(&out, "pebble", 2, nds_pixels(task, &pebble));
    put_c_array(&out, "sunBitmap", 4, nds_pixels(task, &sun));
    trw_put_text(&out, "const TEXTURE lemmings_level_object_database_16s[] = {\n"
                       "\t{ 32, 16, brickBitmap }, // the wall\n"
                       "\t/* { 8, 8, rubbleBitmap }, */\n"
                       "\t{ 7, 7, (const unsigned char *)pebble },\n"
                       "};\n\n"
                       "const TEXTURE lemmings_level_object_database_256s[1] = {\n"
                       "\t{ 8, 8, (const unsigned char *)&sunBitmap[0] }\n"
                       "};\n");
    return trw_buffer_bytes(&out);
}

void add_lemmings_samples(trw_task *task, sample_set *samples)
{
    const trw_picture textures[TEXTURE_COUNT] = {nds_hills(task, 400, 96), nds_brick(task),
                                                 nds_boulder(task, 31), nds_sun(task, 48)};
    sample_list *demo = &samples->demo;
    add_sample(task, demo, "LEMMINGS/GAP.LDS", make_level(task, textures));
    add_sample(task, demo, "LEMMINGS/MEADOW.LTA", make_archive(task, textures));
    add_sample(task, demo, "LEMMINGS/ENTRANCE_0.LGO",
               make_object(task, ENTRANCE, "Hatch", nds_hatch));
    add_sample(task, demo, "LEMMINGS/EXIT_0.LGO", make_object(task, EXIT, "Door", nds_door));
    add_sample(task, demo, "LEMMINGS/WATER_0.LGO", make_object(task, WATER, "Waves", nds_waves));
    add_sample(task, &samples->extra, "nds/lemmings_level_object_database.c",
               make_database(task, textures));
}
