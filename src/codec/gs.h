// The memory of the PlayStation 2's Graphics Synthesizer (GS), and the pixels that it holds.
//
// Each pixel format scatters a rectangle over that memory in its own way. Games exploit this: they
// upload indices, mip levels and palettes as one true-colour rectangle, and draw them in another
// format. To read such a texture, do as the console does:
//
//     trw_gs_memory memory;
//     trw_gs_area sent = {.format = TRW_GS_CT32, .buffer_width = 1, .width = 64, .height = 32};
//     trw_gs_area drawn = {.format = TRW_GS_T8, .buffer_width = 1, .width = 64, .height = 64};
//     trw_gs_make_memory(task, trw_gs_reach(sent), &memory) &&
//         trw_gs_upload(task, memory, sent, payload) &&
//         trw_gs_download(task, memory, drawn, indices);
//
// To write one, upload the payload, upload the new indices over it, and download the payload again.
// Whatever else the payload holds comes back as it was.

#ifndef TRW_CODEC_GS_H
#define TRW_CODEC_GS_H

#include "asset/picture.h"

// ---- Pixel formats ----

// The hardware's PSM numbers.
typedef enum trw_gs_format {
    TRW_GS_CT32 = 0x00,
    TRW_GS_CT24 = 0x01,
    TRW_GS_CT16 = 0x02,
    TRW_GS_CT16S = 0x0A,
    TRW_GS_T8 = 0x13,
    TRW_GS_T4 = 0x14,
    TRW_GS_T8H = 0x1B, // these three live in the top byte of a CT32 pixel
    TRW_GS_T4HL = 0x24,
    TRW_GS_T4HH = 0x2C,
    TRW_GS_Z32 = 0x30,
    TRW_GS_Z24 = 0x31,
    TRW_GS_Z16 = 0x32,
    TRW_GS_Z16S = 0x3A,
} trw_gs_format;

// What a pixel takes in a file or an upload. 0 if the number is no format.
unsigned trw_gs_bits(trw_gs_format format);
const char *trw_gs_format_name(trw_gs_format format); // of a valid format
uint32_t trw_gs_palette_size(trw_gs_format format);   // 0 for direct colour

// Pixels outside GS memory are "packed": rows top first with no padding, not even to a byte, and
// the left of two 4-bit pixels in the low nibble.
uint64_t trw_gs_packed_size(trw_gs_format format, uint64_t pixel_count);

// ---- Memory ----

enum {
    TRW_GS_BLOCK_SIZE = 256,
    TRW_GS_PAGE_SIZE = 32 * TRW_GS_BLOCK_SIZE,
    TRW_GS_MEMORY_SIZE = 512 * TRW_GS_PAGE_SIZE,
};

// The first `size` bytes of it: a texture seldom needs more than a few pages.
typedef struct trw_gs_memory {
    uint8_t *bytes;
    size_t size; // a multiple of 4
} trw_gs_memory;

// A rectangle, as the registers BITBLTBUF, TRXPOS and TRXREG give it. Any values are safe.
typedef struct trw_gs_area {
    trw_gs_format format;
    uint32_t base;         // in blocks
    uint32_t buffer_width; // in units of 64 pixels; less than a page counts as one
    uint32_t x, y, width, height;
} trw_gs_area;

// Enough bytes of memory to hold the area: up to the end of its last page.
uint64_t trw_gs_reach(trw_gs_area area);

// Whether any pixel of the area lies in a block.
bool trw_gs_holds_block(trw_gs_area area, uint32_t block);

TRW_MUST_USE bool trw_gs_make_memory(trw_task *task, uint64_t size, trw_gs_memory *memory); // zeros

// Both move packed pixels. They fail as broken if the format is none, or if a pixel lies past the
// memory's size.
TRW_MUST_USE bool trw_gs_upload(trw_task *task, trw_gs_memory memory, trw_gs_area area,
                                const uint8_t *pixels);
TRW_MUST_USE bool trw_gs_download(trw_task *task, trw_gs_memory memory, trw_gs_area area,
                                  uint8_t *pixels);

// ---- Swizzles: a lone texture, stored as the true-colour rectangle that it is uploaded as ----

typedef enum trw_gs_swizzle {
    TRW_GS_PLAIN,
    TRW_GS_T8_AS_CT32,
    TRW_GS_T4_AS_CT32,
    TRW_GS_T4_AS_CT16,
} trw_gs_swizzle;

// NULL if a texture of this size can be stored so; otherwise the sizes that can, as "a multiple of
// 16x4".
const char *trw_gs_swizzle_needs(trw_gs_swizzle swizzle, uint32_t width, uint32_t height);

// From stored bytes to packed indices, and back. `in` may be `out`. The size must suit the swizzle,
// which is not TRW_GS_PLAIN.
TRW_MUST_USE bool trw_gs_unswizzle(trw_task *task, trw_gs_swizzle swizzle, uint32_t width,
                                   uint32_t height, const uint8_t *in, uint8_t *out);
TRW_MUST_USE bool trw_gs_reswizzle(trw_task *task, trw_gs_swizzle swizzle, uint32_t width,
                                   uint32_t height, const uint8_t *in, uint8_t *out);

// Where one pixel is stored, counted in pixels. The size must suit the swizzle.
static inline size_t trw_gs_stored_place(trw_gs_swizzle swizzle, uint32_t width, uint32_t height,
                                         uint32_t x, uint32_t y)
{
    if (swizzle == TRW_GS_PLAIN)
        return (size_t)y * width + x;
    size_t column = (x & 7) ^ ((y << 1 ^ y) & 4);
    size_t part = y >> 1 & 1;
    if (swizzle != TRW_GS_T4_AS_CT32)
        return ((size_t)(y >> 2) * 2 + (y & 1)) * width * 2 + (x >> 4) * 32 + column * 4 + part +
               (x >> 2 & 2);
    size_t sent_width = (width <= 128 && height <= 128 ? height : width) / 2;
    size_t sent_x = (x >> 7) * 64 + (y >> 4 & 7) * 8 + column;
    size_t sent_y = (y >> 7) * 32 + (x >> 5 & 3) * 8 + (y >> 1 & 6) + (y & 1);
    return (sent_y * sent_width + sent_x) * 8 + part + (x >> 2 & 6);
}

// ---- Palettes ----

// Where colour `index` is stored in the usual order (CSM1), and the reverse: bits 3 and 4 trade
// places. This is for 256 colours; a lone palette of 16 is in plain order.
static inline size_t trw_gs_palette_slot(size_t index)
{
    return (index & ~(size_t)0x18) | (index & 8) << 1 | (index & 16) >> 1;
}

// Where a palette of 16 or 256 colours lies in memory. Downloading it gives the slots in order.
static inline trw_gs_area trw_gs_palette_area(trw_gs_format format, uint32_t base, uint32_t size)
{
    uint32_t width = size > 16 ? 16 : 8;
    return (trw_gs_area){format, base, 1, 0, 0, width, size / width};
}

// ---- TEX0: the register that says which texture to draw with ----

enum { TRW_GS_TEX0_1 = 6, TRW_GS_TEX0_2 = 7 };

// False if the value is not that of a texture that a game would draw. `palette` has no pixels for
// direct colour.
bool trw_gs_read_tex0(uint64_t value, trw_gs_area *texture, trw_gs_area *palette);

// ---- Colours ----

enum { TRW_GS_OPAQUE = 0x80 };

// Of any direct format. 32-bit alpha is left as stored, 16-bit alpha is 0 or 255, and 24-bit
// colours have 255.
void trw_gs_decode_colors(trw_color *out, const uint8_t *pixels, size_t count,
                          trw_gs_format format);

// The reverse, for one colour.
void trw_gs_encode_color(uint8_t *pixel, trw_color color, trw_gs_format format);

// From the console's range, where 0x80 and above is opaque, and back. 0 to 0x80 survive the trip.
static inline uint8_t trw_gs_widen_alpha(uint8_t alpha)
{
    return alpha >= TRW_GS_OPAQUE ? 255 : (uint8_t)((255 * alpha + 64) >> 7);
}

static inline uint8_t trw_gs_narrow_alpha(uint8_t alpha)
{
    return (uint8_t)((TRW_GS_OPAQUE * alpha + 127) / 255);
}

#endif
