#include "ps1/tim.h"

static uint16_t cell_of(trw_color color)
{
    return color.alpha ? trw_color_to_555(color) | 0x8000 : 0;
}

void put_ps1_indices(trw_buffer *out, const trw_picture *picture)
{
    size_t count = trw_pixel_count(picture);
    if (picture->palette_size > 16)
        trw_put(out, picture->indices, count);
    for (size_t i = 0; picture->palette_size <= 16 && i < count; i += 2)
        trw_put_u8(out, (uint8_t)(picture->indices[i] | picture->indices[i + 1] << 4));
}

void put_ps1_palette(trw_buffer *out, const trw_picture *picture)
{
    for (size_t i = 0; i < picture->palette_size; i++)
        trw_put_u16(out, cell_of(picture->palettes[i]));
}

static void put_block_header(trw_buffer *out, uint16_t x, uint16_t y, uint32_t width,
                             uint32_t height)
{
    trw_put_u32(out, 12 + 2 * width * height);
    trw_put_u16(out, x);
    trw_put_u16(out, y);
    trw_put_u16(out, (uint16_t)width);
    trw_put_u16(out, (uint16_t)height);
}

static void put_palette_block(trw_buffer *out, const trw_picture *picture)
{
    put_block_header(out, 0, 480, picture->palette_size, 1);
    put_ps1_palette(out, picture);
}

static void put_pixel_block(trw_buffer *out, const trw_picture *picture, unsigned bits)
{
    put_block_header(out, 320, 0, picture->width * bits / 16, picture->height);
    if (bits <= 8)
        put_ps1_indices(out, picture);
    for (size_t i = 0; bits > 8 && i < trw_pixel_count(picture); i++) {
        trw_color color = art_color_at(picture, i);
        if (bits == 16)
            trw_put_u16(out, cell_of(color));
        else
            trw_put(out, &color, 3);
    }
}

void put_tim(trw_buffer *out, const trw_picture *picture, unsigned bits)
{
    trw_put_u32(out, 0x10);
    trw_put_u32(out, bits / 8 + (bits <= 8 ? 8 : 0));
    if (bits <= 8)
        put_palette_block(out, picture);
    put_pixel_block(out, picture, bits);
}

static void add_tim(trw_task *task, sample_list *list, const char *path, trw_picture picture,
                    unsigned bits)
{
    trw_buffer out = {.task = task};
    put_tim(&out, &picture, bits);
    add_sample(task, list, path, trw_buffer_bytes(&out));
}

static void add_chain(trw_task *task, sample_list *list, const char *path, uint32_t side)
{
    trw_buffer out = {.task = task};
    for (uint32_t seed = 1; seed <= 3; seed++) {
        trw_picture island = art_island(task, side, side, 256, seed);
        put_tim(&out, &island, 8);
        trw_put_padding(&out, 2048);
    }
    add_sample(task, list, path, trw_buffer_bytes(&out));
}

static void add_halves(trw_task *task, sample_list *list)
{
    trw_picture bricks = art_bricks(task, 16, 16, 16);
    trw_buffer pixels = {.task = task};
    trw_put_u64(&pixels, 0x12);
    put_pixel_block(&pixels, &bricks, 4);
    add_sample(task, list, "ps1/WALL.PXL", trw_buffer_bytes(&pixels));
    trw_buffer colors = {.task = task};
    trw_put_u32(&colors, 0x11);
    trw_put_u32(&colors, 9);
    put_palette_block(&colors, &bricks);
    add_sample(task, list, "ps1/WALL.CLT", trw_buffer_bytes(&colors));
}

void add_tim_samples(trw_task *task, sample_set *samples)
{
    add_tim(task, &samples->demo, "MENU/TITLE.TIM", art_sunset(task, 320, 240, 256), 16);
    add_tim(task, &samples->demo, "MENU/WALL.TIM", art_bricks(task, 128, 128, 16), 4);
    add_chain(task, &samples->demo, "WORLD/ISLANDS.BIN", 128);
    add_tim(task, &samples->extra, "ps1/DEEP.TIM", art_sunset(task, 16, 8, 256), 24);
    add_chain(task, &samples->extra, "ps1/CHAIN.BIN", 8);
    add_halves(task, &samples->extra);
}
