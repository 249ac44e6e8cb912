// Pictures: indexed where the game's are, so that other palettes and write-back work.

#ifndef TRW_ASSET_PICTURE_H
#define TRW_ASSET_PICTURE_H

#include <string.h>

#include "base/task.h"

enum { TRW_MAX_COLORS = 256 };

typedef struct trw_color {
    uint8_t red, green, blue, alpha; // not premultiplied
} trw_color;

// Rows run top first, with no padding. Exactly one of `indices` and `colors` is set.
typedef struct trw_picture {
    uint32_t width;
    uint32_t height;
    uint8_t *indices;
    trw_color *colors;

    trw_color *palettes; // palette_count runs of palette_size colours, for the same indices
    uint32_t palette_size;
    uint32_t palette_count;
} trw_picture;

static inline size_t trw_pixel_count(const trw_picture *picture)
{
    return (size_t)picture->width * picture->height;
}

static inline trw_color *trw_palette_of(const trw_picture *picture, uint32_t palette)
{
    return picture->palettes + (size_t)palette * picture->palette_size;
}

static inline bool trw_same_size(const trw_picture *a, const trw_picture *b)
{
    return a->width == b->width && a->height == b->height;
}

static inline trw_color trw_color_at(const trw_picture *picture, uint32_t palette, size_t pixel)
{
    return picture->indices ? trw_palette_of(picture, palette)[picture->indices[pixel]]
                            : picture->colors[pixel];
}

// A colour as one number, for keys.
static inline uint32_t trw_color_bits(trw_color color)
{
    uint32_t bits;
    memcpy(&bits, &color, sizeof bits);
    return bits;
}

static inline trw_color trw_color_from_bits(uint32_t bits)
{
    trw_color color;
    memcpy(&color, &bits, sizeof color);
    return color;
}

static inline bool trw_same_color(trw_color a, trw_color b)
{
    return trw_color_bits(a) == trw_color_bits(b);
}

static inline bool trw_same_rgb(trw_color a, trw_color b)
{
    return a.red == b.red && a.green == b.green && a.blue == b.blue;
}

// Editors do not keep the colour of a pixel that is fully transparent.
static inline bool trw_looks_same(trw_color a, trw_color b)
{
    return a.alpha == b.alpha && (a.alpha == 0 || trw_same_rgb(a, b));
}

// The square of it.
static inline uint32_t trw_color_distance(trw_color a, trw_color b)
{
    int red = a.red - b.red;
    int green = a.green - b.green;
    int blue = a.blue - b.blue;
    int alpha = a.alpha - b.alpha;
    return a.alpha || b.alpha ? (uint32_t)(red * red + green * green + blue * blue + alpha * alpha)
                              : 0;
}

// Both check the size against the limit, and clear everything.
TRW_MUST_USE bool trw_picture_make_direct(trw_task *task, trw_picture *picture, uint64_t width,
                                          uint64_t height);
TRW_MUST_USE bool trw_picture_make_indexed(trw_task *task, trw_picture *picture, uint64_t width,
                                           uint64_t height, uint32_t palette_size,
                                           uint32_t palette_count);

// The first that looks the same, or -1.
int trw_find_color(const trw_color *colors, size_t count, trw_color color);
bool trw_are_opaque(const trw_color *colors, size_t count);
// Marks the entries that an indexed picture's pixels use.
void trw_mark_used_entries(const trw_picture *picture, bool is_used[TRW_MAX_COLORS]);

// An opaque ramp from black to white, for a picture whose palette is not known.
void trw_fill_with_greys(trw_color *palette, uint32_t size);

// Widens `count` 4-bit values, the first in the low nibble, to a byte each.
void trw_unpack_nibbles(uint8_t *out, const uint8_t *packed, size_t count);
// The reverse. An odd count leaves the high half of the last byte as it is.
void trw_pack_nibbles(uint8_t *packed, const uint8_t *values, size_t count);

// The opaque colour of a word with red in bits 0-4, green in 5-9 and blue in 10-14.
static inline trw_color trw_color_from_555(uint16_t word)
{
    unsigned red = word & 31U;
    unsigned green = word >> 5 & 31U;
    unsigned blue = word >> 10 & 31U;
    return (trw_color){(uint8_t)(red << 3 | red >> 2), (uint8_t)(green << 3 | green >> 2),
                       (uint8_t)(blue << 3 | blue >> 2), 255};
}

static inline uint16_t trw_color_to_555(trw_color color)
{
    return (uint16_t)(color.red >> 3 | color.green >> 3 << 5 | color.blue >> 3 << 10);
}

#endif
