#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "nds/nds.h"

enum { SOIL = 1, SOIL_SHADES = 4, GRASS = 5, BRICK = 8, MORTAR = 12, STONE = 13, SUN = 64 };

static const trw_color terrain_colors[16] = {
    {0, 0, 0, 0},        {74, 41, 24, 255},    {107, 66, 33, 255},   {140, 90, 49, 255},
    {173, 123, 66, 255}, {33, 107, 49, 255},   {66, 156, 57, 255},   {140, 206, 82, 255},
    {115, 41, 33, 255},  {165, 66, 41, 255},   {198, 90, 57, 255},   {239, 156, 107, 255},
    {66, 57, 66, 255},   {107, 107, 123, 255}, {156, 156, 165, 255}, {214, 214, 214, 255}};

enum { NIGHT = 1, WOOD, PALE_WOOD, GOLD, FLAME, DEEP, BLUE, FOAM };

static const trw_color object_colors[16] = {
    {255, 0, 255, 0},    {24, 24, 57, 255},   {123, 74, 41, 255},
    {198, 148, 82, 255}, {255, 214, 66, 255}, {247, 107, 33, 255},
    {24, 66, 156, 255},  {49, 123, 214, 255}, {198, 231, 255, 255}};

typedef unsigned painter(const trw_picture *picture, int x, int y, unsigned frame);

static trw_picture paint(trw_task *task, uint32_t width, uint32_t height, const trw_color *colors,
                         painter *index_at, unsigned frame)
{
    trw_picture picture;
    if (!trw_picture_make_indexed(task, &picture, width, height, TRW_MAX_COLORS, 1))
        return (trw_picture){0};
    picture.palette_size = 16;
    memcpy(picture.palettes, colors, 16 * sizeof *colors);
    for (size_t i = 0; i < trw_pixel_count(&picture); i++)
        picture.indices[i] = (uint8_t)index_at(&picture, (int)(i % width), (int)(i / width), frame);
    return picture;
}

static unsigned shade(float share, unsigned count)
{
    return (unsigned)fminf(fmaxf(share * (float)count, 0), (float)count - 1);
}

static unsigned hills_at(const trw_picture *picture, int x, int y, unsigned frame)
{
    float along = (float)x / (float)picture->width;
    float depth = (float)y - art_noise(along * 4, 0, 4, 11) * (float)picture->height * 0.7F;
    float grain = art_noise(along * 80, (float)y / 3, 80, frame);
    if (depth < 0)
        return 0;
    if (depth < 3 + 6 * grain)
        return GRASS + 2 - shade(depth / 6, 3);
    return SOIL + shade(grain + 0.25F - depth / 160, SOIL_SHADES);
}

trw_picture nds_hills(trw_task *task, uint32_t width, uint32_t height)
{
    return paint(task, width, height, terrain_colors, hills_at, 0);
}

// Two courses. One brick is a grey stone, so that a mirror image shows.
static unsigned brick_at(const trw_picture *picture, int x, int y, unsigned frame)
{
    (void)picture;
    int across = (x + y / 8 * 8) % 16;
    int down = y % 8;
    bool is_stone = x < 16 && y < 8;
    if (across == 15 || down == 7)
        return MORTAR;
    if (across == 0 || down == 0)
        return is_stone ? STONE + 2 : BRICK + 3;
    if (across == 14 || down == 6 || (is_stone && across == down + 2))
        return is_stone ? STONE : BRICK;
    return is_stone ? STONE + 1
                    : BRICK + 1 + shade(art_noise((float)x / 2, (float)y, 16, frame), 2);
}

trw_picture nds_brick(trw_task *task)
{
    return paint(task, 32, 16, terrain_colors, brick_at, 0);
}

// From a point, in halves of the picture's side. (0, 0) is its middle.
static float reach(const trw_picture *picture, int x, int y, float from)
{
    float half = (float)picture->width / 2;
    float across = ((float)x + 0.5F) / half - 1 - from;
    float down = ((float)y + 0.5F) / half - 1 - from;
    return sqrtf(across * across + down * down);
}

static unsigned boulder_at(const trw_picture *picture, int x, int y, unsigned frame)
{
    float grain = art_noise((float)x / 4, (float)y / 4, 16, frame);
    if (reach(picture, x, y, 0) > 0.85F + 0.15F * grain)
        return 0;
    return STONE + 2 - shade(reach(picture, x, y, -0.4F) * 0.7F + 0.3F * grain - 0.1F, 4);
}

trw_picture nds_boulder(trw_task *task, uint32_t side)
{
    return paint(task, side, side, terrain_colors, boulder_at, 0);
}

static unsigned sun_at(const trw_picture *picture, int x, int y, unsigned frame)
{
    (void)frame;
    float radius = reach(picture, x, y, 0);
    return radius < 1 ? SUN + shade(radius, SUN) : 0;
}

trw_picture nds_sun(trw_task *task, uint32_t side)
{
    static const trw_color stops[] = {
        {255, 255, 222, 255}, {255, 231, 99, 255}, {247, 140, 41, 255}};
    trw_picture sun = paint(task, side, side, terrain_colors, sun_at, 0);
    if (sun.palettes) {
        sun.palette_size = TRW_MAX_COLORS;
        art_gradient(sun.palettes + SUN, SUN, stops, TRW_COUNT(stops));
    }
    return sun;
}

static unsigned door_at(const trw_picture *picture, int x, int y, unsigned frame)
{
    int aside = abs(2 * x + 1 - (int)picture->width) / 2;
    int above = TRW_MAX(16 - y, 0);
    int radius = aside * aside + above * above;
    if (aside >= 13)
        return y >= 14                                   ? (aside == 14 ? WOOD : 0)
               : y >= 7 + (int)frame + 3 * (aside != 14) ? (y > 11 ? FLAME : GOLD)
                                                         : 0;
    if (radius > 144)
        return 0;
    return radius > 100 ? PALE_WOOD : radius > 64 ? WOOD : y > 24 ? GOLD : NIGHT;
}

trw_picture nds_door(trw_task *task, unsigned frame)
{
    return paint(task, 32, 28, object_colors, door_at, frame);
}

static unsigned hatch_at(const trw_picture *picture, int x, int y, unsigned frame)
{
    int aside = abs(2 * x + 1 - (int)picture->width) / 2;
    if (y < 8)
        return y < 2 || aside > 13 ? PALE_WOOD : y < 4 ? WOOD : BLUE;
    return aside > 11 && aside < 15 && y < 10 + 4 * (int)frame ? WOOD : 0;
}

trw_picture nds_hatch(trw_task *task, unsigned frame)
{
    return paint(task, 32, 18, object_colors, hatch_at, frame);
}

static unsigned waves_at(const trw_picture *picture, int x, int y, unsigned frame)
{
    (void)picture;
    int depth = y - abs((x + 4 * (int)frame) % 16 - 8) / 3;
    return depth < 0 ? 0 : depth < 2 ? FOAM : depth < 9 ? BLUE : DEEP;
}

trw_picture nds_waves(trw_task *task, unsigned frame)
{
    return paint(task, 16, 24, object_colors, waves_at, frame);
}

trw_bytes nds_pack(trw_task *task, const uint8_t *values, size_t count, unsigned bits)
{
    size_t size = (size_t)trw_align_up(count * bits, 32) / 8;
    uint8_t *bytes = trw_new(task, uint8_t, size);
    for (size_t i = 0; bytes && i < count; i++)
        bytes[i * bits / 8] |= (uint8_t)(values[i] % (1U << bits) << i * bits % 8);
    return (trw_bytes){bytes, bytes ? size : 0};
}

trw_bytes nds_pixels(trw_task *task, const trw_picture *picture)
{
    return nds_pack(task, picture->indices, trw_pixel_count(picture),
                    picture->palette_size > 16 ? 8 : 4);
}

trw_bytes nds_palette(trw_task *task, const trw_picture *picture, size_t count)
{
    trw_buffer out = {.task = task};
    for (size_t i = 0; i < count; i++)
        trw_put_u16(&out, i < picture->palette_size ? trw_color_to_555(picture->palettes[i]) : 0);
    return trw_buffer_bytes(&out);
}
