#include "codec/vram.h"

trw_vram_area trw_read_vram_area(trw_reader *reader)
{
    trw_vram_area area;
    area.x = trw_read_u16(reader, "x");
    area.y = trw_read_u16(reader, "y");
    area.width = trw_read_u16(reader, "width");
    area.height = trw_read_u16(reader, "height");
    return area;
}

unsigned trw_ps1_bits(trw_ps1_depth depth)
{
    return depth == TRW_PS1_4_BIT ? 4 : 8 * depth;
}

// 0 for direct colour.
static uint32_t palette_size_of(trw_ps1_depth depth)
{
    return depth <= TRW_PS1_8_BIT ? 1U << trw_ps1_bits(depth) : 0;
}

uint32_t trw_ps1_pixels_in(trw_ps1_depth depth, uint32_t cells)
{
    return cells * 16 / trw_ps1_bits(depth);
}

// trw_ps1_color on all channels at once, in a form that compilers turn into vector code.
static void decode_colors(trw_color *restrict out, const uint8_t *restrict cells, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t cell = trw_le16(cells + i * TRW_CELL_SIZE);
        uint32_t high = (cell << 3 & 0xF8) | (cell << 6 & 0xF800) | (cell << 9 & 0xF80000);
        uint32_t color = high | (high >> 5 & 0x070707) | (cell ? 0xFF000000 : 0);
        trw_set_le32((uint8_t *)&out[i], color);
    }
}

void trw_ps1_draw(const trw_ps1_image *image, trw_picture *picture, uint32_t x, uint32_t y)
{
    for (size_t row = 0; row < image->height; row++) {
        const uint8_t *in = image->pixels + row * image->stride;
        size_t at = (y + row) * picture->width + x;
        switch (image->depth) {
        case TRW_PS1_4_BIT:
            trw_unpack_nibbles(picture->indices + at, in, image->width);
            break;
        case TRW_PS1_8_BIT:
            memcpy(picture->indices + at, in, image->width);
            break;
        case TRW_PS1_16_BIT:
            decode_colors(picture->colors + at, in, image->width);
            break;
        case TRW_PS1_24_BIT:
            for (size_t i = 0; i < image->width; i++, in += 3)
                picture->colors[at + i] = (trw_color){in[0], in[1], in[2], 255};
            break;
        }
    }
}

bool trw_ps1_make_picture(trw_task *task, const trw_ps1_image *image, trw_picture *picture)
{
    uint32_t size = palette_size_of(image->depth);
    if (size == 0)
        return trw_picture_make_direct(task, picture, image->width, image->height);
    uint32_t count = (uint32_t)TRW_MAX((image->color_count + size - 1) / size, 1);
    if (!trw_picture_make_indexed(task, picture, image->width, image->height, size, count))
        return false;
    decode_colors(picture->palettes, image->colors, image->color_count);
    return true;
}

bool trw_ps1_decode(trw_task *task, const trw_ps1_image *image, trw_picture *picture)
{
    if (!trw_ps1_make_picture(task, image, picture))
        return false;
    trw_ps1_draw(image, picture, 0, 0);
    return true;
}

void trw_ps1_encode_colors(uint8_t *cells, const trw_color *colors, size_t count)
{
    enum { BLENDS = 0x8000 };
    for (size_t i = 0; i < count; i++, cells += TRW_CELL_SIZE) {
        uint16_t old = trw_le16(cells);
        if (trw_looks_same(colors[i], trw_ps1_color(old)))
            continue;
        uint16_t color = trw_color_to_555(colors[i]);
        uint16_t cell = color ? (uint16_t)(color | (old & BLENDS)) : BLENDS;
        trw_set_le16(cells, colors[i].alpha ? cell : 0);
    }
}

void trw_ps1_encode_pixels(trw_ps1_depth depth, uint8_t *cells, const trw_picture *picture,
                           size_t first, size_t count)
{
    switch (depth) {
    case TRW_PS1_4_BIT:
        trw_pack_nibbles(cells, picture->indices + first, count);
        break;
    case TRW_PS1_8_BIT:
        memcpy(cells, picture->indices + first, count);
        break;
    case TRW_PS1_16_BIT:
        trw_ps1_encode_colors(cells, picture->colors + first, count);
        break;
    case TRW_PS1_24_BIT:
        for (size_t i = 0; i < count; i++)
            memcpy(cells + 3 * i, &picture->colors[first + i], 3);
        break;
    }
}
