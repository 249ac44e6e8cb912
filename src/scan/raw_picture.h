// A picture with no header, as `trowel raw`, a recipe or a scan describes it. format/raw reads and
// writes it.

#ifndef TRW_SCAN_RAW_PICTURE_H
#define TRW_SCAN_RAW_PICTURE_H

#include "codec/gs.h"
#include "codec/vram.h"

enum { TRW_RAW_MAX_LEVELS = 7, TRW_RAW_MAX_PALETTES = 256 };

typedef struct trw_pixel_kind {
    trowel_pixel_kind told;
    bool is_ps2;
    trw_ps1_depth depth;
    trw_gs_format format;
    trw_gs_swizzle swizzle;
} trw_pixel_kind;

typedef struct trw_raw_palette {
    const trw_pixel_kind *colors; // NULL unless they are bare colours, at `offset`
    uint64_t offset;
    uint32_t count;   // of palettes, end to end; 0 counts as 1
    bool is_plain;    // PlayStation 2: 256 colours are not in CSM1 order
    const char *file; // near the pixels' own file, or NULL for that one
} trw_raw_palette;

typedef struct trw_raw_picture {
    const trw_pixel_kind *pixels;
    uint32_t width;
    uint32_t height;
    uint64_t offset;
    uint32_t level_count; // PlayStation 2: mip levels, end to end; 0 counts as 1
    trw_raw_palette palette;

    // In a recipe
    const char *file;   // a glob for the end of the file's path
    uint64_t file_size; // 0 is any
    const char *name;   // of the asset; NULL names it by its offset
} trw_raw_picture;

typedef TRW_LIST(trw_raw_picture) trw_raw_pictures;

const trw_pixel_kind *trw_pixel_kind_at(size_t index);        // NULL past the last
const trw_pixel_kind *trw_pixel_kind_named(const char *name); // or NULL
// The same, but a miss is a failure, in which `key` is what gave the name.
const trw_pixel_kind *trw_require_pixel_kind(trw_task *task, const char *key, const char *name);
// The console's usual kind of colour in a palette, if `name` is NULL.
const trw_pixel_kind *trw_require_color_kind(trw_task *task, const char *key, const char *name,
                                             const trw_pixel_kind *pixels);

static inline bool trw_is_indexed_kind(const trw_pixel_kind *kind)
{
    return kind->told.bits <= 8;
}

// Fails for a size that its kind of pixel cannot have.
TRW_MUST_USE bool trw_require_raw_size(trw_task *task, const trw_raw_picture *picture);

// In bytes. Each mip level is half as wide and high as the one before.
uint64_t trw_raw_level_size(const trw_raw_picture *picture, unsigned level);
uint64_t trw_raw_picture_size(const trw_raw_picture *picture); // all levels, without the colours
uint32_t trw_raw_color_count(const trw_raw_picture *picture);  // of bare colours, in all palettes
uint64_t trw_raw_colors_size(const trw_raw_picture *picture);

#endif
