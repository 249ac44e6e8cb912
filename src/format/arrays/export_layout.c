#include "format/arrays/export_layout.h"

#include <inttypes.h>

#include "codec/gba_bios.h"

enum { SCREEN_BLOCK_SIDE = 32, LARGEST_METATILE = 128 };

static uint64_t divide_up(uint64_t value, uint64_t step)
{
    return (value + step - 1) / step;
}

// ---- Places ----

// In metatiles.
static size_t screen_block_side(uint32_t meta_side)
{
    return TRW_MAX(SCREEN_BLOCK_SIDE / meta_side, 1);
}

size_t trw_pixel_place(const trw_export_layout *layout, size_t x, size_t y)
{
    if (layout->pixel_part == TRW_PART_BITMAP)
        return y * (size_t)layout->stride + x;
    size_t column = x / TRW_TILE_SIDE;
    size_t row = y / TRW_TILE_SIDE;
    size_t metatile = row / layout->meta_height * layout->columns + column / layout->meta_width;
    size_t tile =
        (metatile * layout->meta_height + row % layout->meta_height) * layout->meta_width +
        column % layout->meta_width;
    return tile * TRW_TILE_PIXELS + y % TRW_TILE_SIDE * TRW_TILE_SIDE + x % TRW_TILE_SIDE;
}

size_t trw_map_place(const trw_export_layout *layout, size_t column, size_t row)
{
    if (!layout->heading->has_screen_blocks)
        return (row * layout->columns + column) * layout->map_item_size;
    size_t width = screen_block_side(layout->meta_width);
    size_t height = screen_block_side(layout->meta_height);
    size_t block = row / height * (size_t)divide_up(layout->columns, width) + column / width;
    return ((block * height + row % height) * width + column % width) * layout->map_item_size;
}

uint32_t trw_cell_at(const trw_export_layout *layout, const trw_export_parts *parts, size_t column,
                     size_t row)
{
    size_t place = trw_map_place(layout, column / layout->meta_width, row / layout->meta_height);
    uint32_t item = (uint32_t)trw_number_at(parts->map.data + place, layout->map_item_size, false);
    if (layout->map_part == TRW_PART_MAP)
        return item;
    size_t size = trw_metatile_size(layout);
    size_t start = (item & TRW_CELL_TILE) * size;
    size_t within = row % layout->meta_height * layout->meta_width + column % layout->meta_width;
    return trw_fits(start, size, parts->metatiles.size)
               ? trw_le16(parts->metatiles.data + start + within * sizeof(uint16_t))
               : TRW_NO_CELL;
}

// ---- Loading ----

// At least `least` bytes of an array, and no more than that or `most`, unless it is wanted whole.
static trw_bytes load_part(trw_task *task, const trw_export *export, const trw_heading *heading,
                           trw_part part, uint64_t least, uint64_t most, bool whole)
{
    const trw_source_array *array = trw_part_of(trw_file_of(export, heading), heading, part);
    trw_bytes bytes = array->bytes;
    uint64_t size = trw_array_size(array);
    most = whole && heading->is_packed[part] ? UINT64_MAX : TRW_MAX(least, most);
    if (!trw_check_array(task, array))
        return (trw_bytes){0};
    if (heading->is_packed[part]) {
        size_t stated = 0;
        if (!trw_bios_unpack(task, array->bytes, most, &bytes, &stated))
            trw_prefix_failure(task, "line %zu: %s", array->line, array->name);
        size = stated;
    }
    size = TRW_MAX(least, TRW_MIN(size, most));
    const uint8_t *data = trw_take_bytes(task, array, bytes, size);
    return (trw_bytes){data, data ? (size_t)size : 0};
}

trw_bytes trw_load_palette(trw_task *task, const trw_export *export, bool whole)
{
    return load_part(task, export, export->colors, TRW_PART_PALETTE, 0,
                     TRW_MAX_COLORS * sizeof(uint16_t), whole);
}

// grit pads the rows to 4 pixels, or to 2 of 16 bits. Arrays that others have filled may not be.
static trw_bytes load_bitmap(trw_task *task, const trw_export *export, bool whole,
                             trw_export_layout *layout)
{
    const trw_heading *heading = export->heading;
    const trw_source_array *array = trw_part_of(export->file, heading, TRW_PART_BITMAP);
    uint64_t padded = trw_align_up(heading->width, heading->bits == 16 ? 2 : 4);
    uint64_t padded_size = divide_up(padded * heading->height * heading->bits, 8);
    uint64_t tight_size = divide_up((uint64_t)heading->width * heading->height * heading->bits, 8);
    uint64_t size = heading->is_packed[TRW_PART_BITMAP] && array->bytes.size >= sizeof(uint32_t)
                        ? trw_le32(array->bytes.data) >> 8
                        : trw_array_size(array);
    bool is_tight = size < padded_size && size >= tight_size && size <= trw_align_up(tight_size, 4);
    layout->stride = is_tight ? heading->width : padded;
    return load_part(task, export, heading, TRW_PART_BITMAP, is_tight ? tight_size : padded_size, 0,
                     whole);
}

static bool check_heading(trw_task *task, const trw_export *export)
{
    const trw_heading *heading = export->heading;
    if (heading->bits == 0 || 16 % heading->bits)
        return trw_fail(task, TROWEL_BROKEN, "a pixel has 1, 2, 4, 8 or 16 bits, and not %" PRIu32,
                        heading->bits);
    if (TRW_MIN(heading->meta_width, heading->meta_height) == 0 ||
        TRW_MAX(heading->meta_width, heading->meta_height) > LARGEST_METATILE)
        return trw_fail(task, TROWEL_BROKEN, "a metatile cannot be %" PRIu32 "x%" PRIu32 " tiles",
                        heading->meta_width, heading->meta_height);
    if (heading->width == 0 || heading->height == 0)
        return trw_fail(task, TROWEL_BROKEN, "a picture cannot be empty");
    if (trw_part_of(export->file, heading, TRW_PART_METAMAP) &&
        !trw_part_of(export->file, heading, TRW_PART_METATILES))
        return trw_fail(task, TROWEL_BROKEN, "%sMetaTiles is missing", heading->name);
    if (!export->pixels)
        return trw_fail(
            task, TROWEL_NOT_FOUND,
            "this map has no tiles, and no one export beside it has them; name theirs with --with");
    return trw_within_limit(task, TRW_LIMIT_PIXELS, (uint64_t)heading->width * heading->height);
}

static trw_export_layout lay_out(const trw_export *export)
{
    const trw_heading *heading = export->heading;
    trw_export_layout layout = {heading, TRW_PART_TILES, TRW_PART_COUNT,
                                .meta_width = heading->meta_width,
                                .meta_height = heading->meta_height};
    if (trw_part_of(export->file, heading, TRW_PART_BITMAP)) {
        layout.pixel_part = TRW_PART_BITMAP;
    } else if (trw_part_of(export->file, heading, TRW_PART_METAMAP)) {
        layout.map_part = TRW_PART_METAMAP;
        layout.map_item_size = sizeof(uint16_t);
    } else if (trw_part_of(export->file, heading, TRW_PART_MAP)) {
        layout.map_part = TRW_PART_MAP;
        layout.map_item_size = heading->is_affine ? 1 : sizeof(uint16_t);
        layout.meta_width = layout.meta_height = 1;
    }
    layout.columns =
        (uint32_t)divide_up(heading->width, (uint64_t)TRW_TILE_SIDE * layout.meta_width);
    layout.rows =
        (uint32_t)divide_up(heading->height, (uint64_t)TRW_TILE_SIDE * layout.meta_height);
    return layout;
}

bool trw_load_export(trw_task *task, const trw_export *export, bool whole,
                     trw_export_layout *layout, trw_export_parts *parts)
{
    const trw_heading *heading = export->heading;
    if (!check_heading(task, export))
        return trw_prefix_failure(task, "line %zu", heading->line);
    *layout = lay_out(export);
    *parts = (trw_export_parts){0};

    if (layout->pixel_part == TRW_PART_BITMAP) {
        parts->pixels = load_bitmap(task, export, whole, layout);
    } else if (!trw_has_map(layout)) {
        uint64_t tiles =
            (uint64_t)layout->columns * layout->rows * layout->meta_width * layout->meta_height;
        parts->pixels = load_part(task, export, heading, TRW_PART_TILES,
                                  tiles * trw_tile_size(layout), 0, whole);
    } else {
        size_t last = trw_map_place(layout, layout->columns - 1, layout->rows - 1);
        parts->map = load_part(task, export, heading, layout->map_part,
                               last + layout->map_item_size, 0, whole);
        parts->pixels = load_part(task, export, export->pixels, TRW_PART_TILES, 0,
                                  TRW_MAX_TILES * trw_tile_size(layout), whole);
        if (layout->map_part == TRW_PART_METAMAP)
            parts->metatiles = load_part(task, export, heading, TRW_PART_METATILES, 0,
                                         TRW_MAX_TILES * trw_metatile_size(layout), whole);
    }
    return trw_ok(task);
}
