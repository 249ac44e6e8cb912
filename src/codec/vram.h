// The PlayStation's video memory: 1024 x 512 cells of 16 bits, which hold pixels and palettes
// alike.

#ifndef TRW_CODEC_VRAM_H
#define TRW_CODEC_VRAM_H

#include "asset/picture.h"
#include "base/reader.h"

enum {
    TRW_VRAM_WIDTH = 1024,
    TRW_VRAM_HEIGHT = 512,
    TRW_CELL_SIZE = 2,
    TRW_VRAM_STRIDE = TRW_VRAM_WIDTH * TRW_CELL_SIZE,
    TRW_VRAM_SIZE = TRW_VRAM_STRIDE * TRW_VRAM_HEIGHT,
};

// In cells, not pixels.
typedef struct trw_vram_area {
    uint16_t x, y, width, height;
} trw_vram_area;

trw_vram_area trw_read_vram_area(trw_reader *reader);

static inline uint64_t trw_cell_count(trw_vram_area area)
{
    return (uint64_t)area.width * area.height;
}

static inline bool trw_vram_holds(trw_vram_area area)
{
    return area.x + area.width <= TRW_VRAM_WIDTH && area.y + area.height <= TRW_VRAM_HEIGHT;
}

static inline size_t trw_vram_offset(unsigned x, unsigned y)
{
    return (size_t)y * TRW_VRAM_STRIDE + (size_t)x * TRW_CELL_SIZE;
}

// In the order of the hardware's mode numbers.
typedef enum trw_ps1_depth {
    TRW_PS1_4_BIT,
    TRW_PS1_8_BIT,
    TRW_PS1_16_BIT,
    TRW_PS1_24_BIT,
} trw_ps1_depth;

unsigned trw_ps1_bits(trw_ps1_depth depth);
uint32_t trw_ps1_pixels_in(trw_ps1_depth depth, uint32_t cells);

// Only 0x0000 is transparent. Bit 15 asks for blending, which is the drawing code's choice.
static inline trw_color trw_ps1_color(uint16_t cell)
{
    trw_color color = trw_color_from_555(cell);
    color.alpha = cell ? 255 : 0;
    return color;
}

// Pixels and colours in memory whose bounds have been checked.
typedef struct trw_ps1_image {
    trw_ps1_depth depth;
    uint32_t width; // in pixels
    uint32_t height;
    const uint8_t *pixels;
    size_t stride;         // bytes from one row to the next
    const uint8_t *colors; // cut into palettes, of which the last may be short
    size_t color_count;    // with none, an indexed picture gets one palette to fill in
} trw_ps1_image;

TRW_MUST_USE bool trw_ps1_decode(trw_task *task, const trw_ps1_image *image, trw_picture *picture);
// Its two steps, for a picture in pieces: the size and the palettes, and then pixels at some place.
TRW_MUST_USE bool trw_ps1_make_picture(trw_task *task, const trw_ps1_image *image,
                                       trw_picture *picture);
void trw_ps1_draw(const trw_ps1_image *image, trw_picture *picture, uint32_t x, uint32_t y);

// ---- The way back ----

// A colour that has not changed keeps its cell. Any other takes over the cell's blending bit, but
// for black, which needs that bit so as not to be a hole.
void trw_ps1_encode_colors(uint8_t *cells, const trw_color *colors, size_t count);
// `count` pixels of a picture, from number `first` on, over the cells that held them.
void trw_ps1_encode_pixels(trw_ps1_depth depth, uint8_t *cells, const trw_picture *picture,
                           size_t first, size_t count);

#endif
