#include "format/arrays/export_drawing.h"

#include "tree/palette.h"

// ---- Colours ----

// Whether the colours are those of export->colors, and not of --palette or greys.
static bool shows_stored_palette(const trw_file *file, const trw_export *export)
{
    bool is_borrowed = export->colors != export->heading && export->colors != export->pixels;
    return export->colors && !(is_borrowed && trw_has_palette_for(file->node));
}

// Fills all the picture's palettes, end to end.
static bool fill_palettes(trw_task *task, const trw_file *file, const trw_export *export,
                          trw_picture *picture)
{
    if (!shows_stored_palette(file, export))
        return trw_supply_palette(task, file, picture, "it has no palette");
    trw_bytes words = trw_load_palette(task, export, false);
    for (size_t i = 0; i < (size_t)picture->palette_size * picture->palette_count; i++)
        picture->palettes[i] =
            trw_color_from_555(i < words.size / 2 ? trw_le16(words.data + 2 * i) : 0);
    return trw_ok(task);
}

// The index is the whole byte, so each colour is there once for each alpha.
static bool color_with_alpha(trw_task *task, const trw_file *file, const trw_export *export,
                             trw_picture *picture)
{
    unsigned alpha_bits = export->heading->alpha_bits;
    unsigned count = TRW_MAX_COLORS >> alpha_bits;
    trw_picture colors = {.palettes = picture->palettes, .palette_size = count, .palette_count = 1};
    if (!fill_palettes(task, file, export, &colors))
        return false;
    for (unsigned i = 0; i < TRW_MAX_COLORS; i++) {
        picture->palettes[i] = picture->palettes[i % count];
        picture->palettes[i].alpha = (uint8_t)(i / count * 255 / ((1U << alpha_bits) - 1));
    }
    return true;
}

static bool is_black_row(const trw_color *row)
{
    bool is_black = true;
    for (size_t i = 0; i < TRW_ROW_COLORS; i++)
        is_black &= trw_color_to_555(row[i]) == 0;
    return is_black;
}

// At 4 bits the stored palette has 16 rows. A map that mixes them shows them as one palette, and
// for any other picture each row that holds something is a palette.
static bool color_in_rows(trw_task *task, const trw_file *file, const trw_export *export,
                          bool mixes_rows, trw_picture *picture)
{
    picture->palette_size = TRW_ROW_COLORS;
    bool is_stored = shows_stored_palette(file, export);
    bool is_given = trw_has_palette_for(file->node);
    picture->palette_count = is_stored || is_given ? 16 : 1;
    if (!fill_palettes(task, file, export, picture))
        return false;
    if (mixes_rows && !is_stored && !is_given)
        trw_warn(task, "the greys are one row of a palette, and the map's other rows are black");
    if (mixes_rows) {
        picture->palette_size = TRW_MAX_COLORS;
        picture->palette_count = 1;
    }
    while (picture->palette_count > 1 &&
           is_black_row(trw_palette_of(picture, picture->palette_count - 1)))
        picture->palette_count--;
    return true;
}

static bool color(trw_task *task, const trw_file *file, const trw_export *export, bool mixes_rows,
                  trw_picture *picture)
{
    const trw_heading *heading = export->heading;
    if (heading->alpha_bits)
        return color_with_alpha(task, file, export, picture);
    picture->palette_size = 1U << heading->bits;
    if (!(heading->bits == 4 ? color_in_rows(task, file, export, mixes_rows, picture)
                             : fill_palettes(task, file, export, picture)))
        return false;
    trw_make_zero_transparent(picture);
    return true;
}

// ---- Pixels ----

static void set_pixel(trw_picture *picture, const trw_heading *heading, size_t pixel,
                      unsigned value)
{
    if (picture->indices)
        picture->indices[pixel] = (uint8_t)value;
    else if (!heading->alpha_bits || value & 0x8000)
        picture->colors[pixel] = trw_color_from_555((uint16_t)value);
}

static void draw_plainly(trw_picture *picture, const trw_export_layout *layout, trw_bytes pixels)
{
    for (size_t y = 0; y < picture->height; y++) {
        for (size_t x = 0, place = 0; x < picture->width; x++) {
            place = x % TRW_TILE_SIDE ? place + 1 : trw_pixel_place(layout, x, y);
            set_pixel(picture, layout->heading, y * picture->width + x,
                      trw_pixel_value(pixels.data, place, layout->heading->bits));
        }
    }
}

static void draw_cell(trw_picture *picture, const trw_heading *heading, const uint8_t *tile,
                      uint32_t cell, size_t left, size_t top)
{
    unsigned first = heading->bits == 4 ? (cell >> TRW_CELL_ROW_SHIFT) * TRW_ROW_COLORS : 0;
    for (unsigned i = 0; i < TRW_TILE_PIXELS; i++) {
        size_t x = left + i % TRW_TILE_SIDE;
        size_t y = top + i / TRW_TILE_SIDE;
        unsigned value = trw_pixel_value(tile, trw_place_in_tile(cell, i), heading->bits);
        if (x < picture->width && y < picture->height)
            set_pixel(picture, heading, y * picture->width + x, value ? first + value : 0);
    }
}

// Gives whether any cell asks for another row of the palette than the first.
static bool draw_map(trw_task *task, trw_picture *picture, const trw_export_layout *layout,
                     const trw_export_parts *parts)
{
    size_t tile_size = trw_tile_size(layout);
    size_t tile_count = parts->pixels.size / tile_size;
    size_t missing = 0;
    bool mixes_rows = false;
    for (size_t top = 0; top < picture->height; top += TRW_TILE_SIDE) {
        for (size_t left = 0; left < picture->width; left += TRW_TILE_SIDE) {
            uint32_t cell = trw_cell_at(layout, parts, left / TRW_TILE_SIDE, top / TRW_TILE_SIDE);
            size_t tile = cell & TRW_CELL_TILE;
            if (cell == TRW_NO_CELL || tile >= tile_count) {
                missing++;
                continue;
            }
            mixes_rows |= cell >> TRW_CELL_ROW_SHIFT != 0;
            draw_cell(picture, layout->heading, parts->pixels.data + tile * tile_size, cell, left,
                      top);
        }
    }
    if (missing > 0)
        trw_warn(task,
                 "%zu of the map's cells lead past its %zu tiles, and are left transparent; the "
                 "export may have been made with a tile offset",
                 missing, tile_count);
    return mixes_rows;
}

static bool draw_swatch(trw_task *task, const trw_file *file, const trw_export *export,
                        trw_picture *picture)
{
    size_t count = trw_load_palette(task, export, false).size / 2;
    size_t height = (count + TRW_ROW_COLORS - 1) / TRW_ROW_COLORS;
    if (!trw_picture_make_indexed(task, picture, TRW_ROW_COLORS, height, (uint32_t)count, 1) ||
        !fill_palettes(task, file, export, picture))
        return false;
    for (size_t i = 0; i < count; i++)
        picture->indices[i] = (uint8_t)i;
    return true;
}

bool trw_decode_export(trw_task *task, const trw_file *file, const trw_entry *entry,
                       trw_asset *asset)
{
    const trw_export *export = entry->data;
    trw_picture *picture = &asset->picture;
    if (export->is_swatch)
        return draw_swatch(task, file, export, picture);
    const trw_heading *heading = export->heading;
    trw_export_layout layout;
    trw_export_parts parts;
    if (!trw_load_export(task, export, false, &layout, &parts) ||
        !(heading->bits == 16
              ? trw_picture_make_direct(task, picture, heading->width, heading->height)
              : trw_picture_make_indexed(task, picture, heading->width, heading->height,
                                         TRW_MAX_COLORS, 1)))
        return false;
    bool mixes_rows = trw_has_map(&layout) && draw_map(task, picture, &layout, &parts);
    if (!trw_has_map(&layout))
        draw_plainly(picture, &layout, parts.pixels);
    return picture->colors || color(task, file, export, mixes_rows, picture);
}
