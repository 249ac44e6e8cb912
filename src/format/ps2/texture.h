// A PlayStation 2 texture as it lies in a file: what TIM2, uploads and `raw` have in common.

#ifndef TRW_FORMAT_PS2_TEXTURE_H
#define TRW_FORMAT_PS2_TEXTURE_H

#include "codec/gs.h"
#include "tree/format.h"

enum { TRW_PS2_MAX_LEVELS = 7 };

typedef struct trw_ps2_palettes {
    trw_gs_format format;
    uint32_t count;   // of colours in all, which may be 0
    bool is_shuffled; // in CSM1 order
} trw_ps2_palettes;

typedef struct trw_ps2_texture {
    trw_gs_format format;
    trw_gs_swizzle swizzle;
    uint32_t width;
    uint32_t height;
    trw_ps2_palettes palettes;
} trw_ps2_texture;

// Its stored bytes, whose bounds have been checked.
typedef struct trw_ps2_data {
    const uint8_t *pixels;
    const uint8_t *colors;
} trw_ps2_data;

static inline uint64_t trw_ps2_pixels_size(const trw_ps2_texture *texture)
{
    return trw_gs_packed_size(texture->format, (uint64_t)texture->width * texture->height);
}

static inline uint64_t trw_ps2_colors_size(trw_ps2_palettes palettes)
{
    return trw_gs_packed_size(palettes.format, palettes.count);
}

// Where a colour is stored. The shuffle stays within groups of 32, so a short last group has none.
static inline size_t trw_ps2_color_slot(trw_ps2_palettes palettes, size_t index)
{
    return palettes.is_shuffled && (index | 31) < palettes.count ? trw_gs_palette_slot(index)
                                                                 : index;
}

// Alpha is widened from the console's range, unless a pixel shows that it already runs to 255.
// An indexed texture with no colours gets one palette to fill in.
TRW_MUST_USE bool trw_ps2_decode(trw_task *task, const trw_ps2_texture *texture, trw_ps2_data data,
                                 trw_picture *picture);
// The same, with alpha as stored.
TRW_MUST_USE bool trw_ps2_unpack(trw_task *task, const trw_ps2_texture *texture, trw_ps2_data data,
                                 trw_picture *picture);

// In their true order, with alpha as stored.
void trw_ps2_unpack_colors(trw_color *out, trw_ps2_palettes palettes, const uint8_t *colors);

// Whether no alpha is above 0x80, among all the colours or, if that is not NULL, those in use.
bool trw_ps2_is_half_alpha(const trw_color *colors, size_t count, const bool *is_used);
void trw_ps2_widen_alpha(trw_picture *picture);

// The swizzle under which an indexed texture is far smoother than as stored, or TRW_GS_PLAIN.
trw_gs_swizzle trw_ps2_guess_swizzle(trw_task *task, trw_ps2_texture texture, trw_ps2_data data);

// "64x32 T4 as CT16, 16 colours in CT32"
const char *trw_ps2_summary(trw_task *task, const trw_ps2_texture *texture);

// ---- The way back: texture_write.c ----

// Half as wide and high, and in plain order if that is too small for its swizzle.
trw_ps2_texture trw_ps2_next_level(trw_ps2_texture texture);

// For bytes that go into video memory as one rectangle, and are read from there as another.
typedef struct trw_ps2_route {
    trw_gs_area sent;
    trw_gs_area drawn;
} trw_ps2_route;

static inline uint64_t trw_gs_size_of(trw_gs_area area)
{
    return trw_gs_packed_size(area.format, (uint64_t)area.width * area.height);
}

// Bytes in the file, end to end.
typedef struct trw_ps2_ranges {
    const trw_range *items;
    size_t count;
    const trw_ps2_route *route; // or NULL; with one, what is sent may run past them, as zeros
} trw_ps2_ranges;

typedef struct trw_ps2_storage {
    trw_ps2_texture texture;
    trw_ps2_ranges levels[TRW_PS2_MAX_LEVELS]; // each has room for its pixels
    size_t level_count;                        // with none, the picture shows the colours
    trw_ps2_ranges colors;
    bool shares_colors; // with other pictures, so they stay as they are
    trw_bytes *resized; // gets the pixels of a picture of another size; NULL refuses that
} trw_ps2_storage;

// A copy of them. NULL if there are none, or on failure.
uint8_t *trw_ps2_load(trw_task *task, trw_ps2_ranges ranges);

// Stores the pixels and colours that the edit changes, and redraws the mip levels above them. At
// another size it stores only the colours.
TRW_MUST_USE bool trw_ps2_write(trw_task *task, trw_edit *edit, const trw_ps2_storage *storage);

#endif
