// The parts of a picture that Usenti or grit exported, and where its pixels lie in them.

#ifndef TRW_FORMAT_ARRAYS_EXPORT_LAYOUT_H
#define TRW_FORMAT_ARRAYS_EXPORT_LAYOUT_H

#include "format/arrays/arrays.h"

enum { TRW_TILE_SIDE = 8, TRW_TILE_PIXELS = 64, TRW_ROW_COLORS = 16 };

// A cell of a regular map. That of an affine map is one byte, and only a tile's number.
enum {
    TRW_CELL_TILE = 0x3FF,
    TRW_CELL_MIRRORS_X = 0x400,
    TRW_CELL_MIRRORS_Y = 0x800,
    TRW_CELL_ROW_SHIFT = 12,
    TRW_MAX_TILES = TRW_CELL_TILE + 1, // or metatiles
    TRW_NO_CELL = 0x10000,             // where a metatile is missing
};

// One picture, as an entry's data. The file's state is a trw_array_file.
typedef struct trw_export {
    const trw_array_file *file;
    const trw_heading *heading;
    const trw_heading *pixels; // whose bitmap or tiles it shows; NULL if there are none
    const trw_heading *colors; // whose palette; likewise
    bool shares_tiles;         // with other pictures
    bool shares_palette;
    bool is_swatch; // of a palette, in a file that holds nothing else

    // Where `pixels` lies, if that is another file. So do `colors`, unless they are its own.
    const trw_node *sheet_node;
    const trw_array_file *sheet_file;
} trw_export;

static inline bool trw_is_in_sheet(const trw_export *export, const trw_heading *heading)
{
    return export->sheet_node && heading != export->heading;
}

static inline const trw_array_file *trw_file_of(const trw_export *export,
                                                const trw_heading *heading)
{
    return trw_is_in_sheet(export, heading) ? export->sheet_file : export->file;
}

// ---- Where things lie in the unpacked arrays ----

typedef struct trw_export_layout {
    const trw_heading *heading;
    trw_part pixel_part; // a bitmap or tiles
    trw_part map_part;   // a map, a map of metatiles, or TRW_PART_COUNT
    unsigned map_item_size;
    uint32_t meta_width, meta_height; // in tiles
    uint32_t columns, rows;           // of metatiles, which may be single tiles
    uint64_t stride;                  // of a bitmap, in pixels
} trw_export_layout;

static inline bool trw_has_map(const trw_export_layout *layout)
{
    return layout->map_part != TRW_PART_COUNT;
}

static inline size_t trw_tile_size(const trw_export_layout *layout)
{
    return (size_t)layout->heading->bits * TRW_TILE_PIXELS / 8;
}

static inline size_t trw_metatile_size(const trw_export_layout *layout)
{
    return sizeof(uint16_t) * layout->meta_width * layout->meta_height;
}

// Unpacked arrays. Each is at least as long as the picture needs.
typedef struct trw_export_parts {
    trw_bytes pixels, map, metatiles;
} trw_export_parts;

// Loads no more of an array than a picture can show, unless it must be packed again `whole`.
TRW_MUST_USE bool trw_load_export(trw_task *task, const trw_export *export, bool whole,
                                  trw_export_layout *layout, trw_export_parts *parts);
trw_bytes trw_load_palette(trw_task *task, const trw_export *export, bool whole);

// Without a map: the number of a pixel in the array. The 7 after a multiple of 8 follow it.
size_t trw_pixel_place(const trw_export_layout *layout, size_t x, size_t y);
// The offset of a metatile's item in the map.
size_t trw_map_place(const trw_export_layout *layout, size_t column, size_t row);
// `column` and `row` count tiles here.
uint32_t trw_cell_at(const trw_export_layout *layout, const trw_export_parts *parts, size_t column,
                     size_t row);

// Where a pixel of a cell, counted row by row, lies in its tile.
static inline unsigned trw_place_in_tile(uint32_t cell, unsigned pixel)
{
    return pixel ^ (cell & TRW_CELL_MIRRORS_X ? 007 : 0) ^ (cell & TRW_CELL_MIRRORS_Y ? 070 : 0);
}

// Pixels fill each byte from its low bits up.
static inline unsigned trw_pixel_value(const uint8_t *pixels, size_t place, unsigned bits)
{
    size_t bit = place * bits;
    return bits == 16 ? trw_le16(pixels + bit / 8)
                      : (unsigned)pixels[bit / 8] >> bit % 8 & ((1U << bits) - 1);
}

static inline void trw_set_pixel_value(uint8_t *pixels, size_t place, unsigned bits, unsigned value)
{
    size_t bit = place * bits;
    uint8_t *at = pixels + bit / 8;
    if (bits == 16)
        trw_set_le16(at, (uint16_t)value);
    else
        *at ^= (uint8_t)((trw_pixel_value(pixels, place, bits) ^ (value & ((1U << bits) - 1)))
                         << bit % 8);
}

#endif
