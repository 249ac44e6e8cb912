#include "format/ps1/bitmap.h"

#include "format/ps1/blending.h"

static size_t row_size_of(const trw_ps1_bitmap *bitmap)
{
    return ((size_t)bitmap->width * trw_ps1_bits(bitmap->depth) + 7) / 8;
}

static size_t stride_of(const trw_ps1_bitmap *bitmap)
{
    return bitmap->stride ? bitmap->stride : row_size_of(bitmap);
}

static size_t pixels_size(const trw_ps1_bitmap *bitmap)
{
    return stride_of(bitmap) * (bitmap->height - 1) + row_size_of(bitmap);
}

static size_t color_count(const trw_ps1_bitmap *bitmap)
{
    return (size_t)bitmap->palette_count << trw_ps1_bits(bitmap->depth);
}

// An edit starts from the old cells, because they hold bits that no PNG does.
static uint8_t *copy_cells(trw_task *task, const trw_node *node, uint64_t offset, size_t size)
{
    const trw_source *source = trw_node_bytes(task, node);
    uint8_t *cells = trw_allocate_raw(task, size);
    return source && cells && trw_source_read(task, source, offset, cells, size) ? cells : NULL;
}

static void exchange_palettes(const trw_ps1_bitmap *bitmap, uint8_t *cells)
{
    size_t size = (size_t)TRW_CELL_SIZE << trw_ps1_bits(bitmap->depth);
    for (size_t i = 0; i < size; i++) {
        uint8_t first = cells[i];
        cells[i] = cells[bitmap->shown_first * size + i];
        cells[bitmap->shown_first * size + i] = first;
    }
}

// In the order in which they are shown. NULL if there are none, and on failure.
static uint8_t *copy_palettes(trw_task *task, const trw_ps1_bitmap *bitmap)
{
    uint8_t *cells = bitmap->palette_count
                         ? copy_cells(task, bitmap->palette_file, bitmap->palettes_at,
                                      color_count(bitmap) * TRW_CELL_SIZE)
                         : NULL;
    if (cells)
        exchange_palettes(bitmap, cells);
    return cells;
}

bool trw_ps1_decode_bitmap(trw_task *task, const trw_ps1_bitmap *bitmap, trw_picture *picture)
{
    trw_ps1_image image = {
        bitmap->depth,      bitmap->width,
        bitmap->height,     copy_cells(task, bitmap->file, bitmap->offset, pixels_size(bitmap)),
        stride_of(bitmap),  copy_palettes(task, bitmap),
        color_count(bitmap)};
    return trw_ok(task) && trw_ps1_decode(task, &image, picture);
}

const trw_picture *trw_ps1_fit_bitmap(trw_task *task, trw_edit *edit, const trw_ps1_bitmap *bitmap)
{
    size_t count = color_count(bitmap);
    uint8_t *cells = bitmap->shares_palettes ? NULL : copy_palettes(task, bitmap);
    trw_picture_rules rules = {
        .nearest = bitmap->depth == TRW_PS1_24_BIT ? trw_nearest_opaque : trw_nearest_555,
        .has_fixed_palette = !cells,
        .blends = cells ? trw_ps1_read_blending(task, &edit->picture.old, cells, count) : NULL,
    };
    const trw_picture *picture = trw_ok(task) ? trw_fit_edit(task, edit, rules) : NULL;
    if (!picture || !cells)
        return picture;
    trw_ps1_encode_palettes(cells, picture->palettes, rules.blends, count);
    exchange_palettes(bitmap, cells);
    return trw_overwrite(task, edit, bitmap->palette_file, bitmap->palettes_at,
                         (trw_bytes){cells, count * TRW_CELL_SIZE}, 16)
               ? picture
               : NULL;
}

bool trw_ps1_store_pixels(trw_task *task, trw_edit *edit, const trw_ps1_bitmap *bitmap,
                          const trw_picture *picture, size_t first_row)
{
    size_t size = pixels_size(bitmap);
    uint8_t *cells = copy_cells(task, bitmap->file, bitmap->offset, size);
    for (size_t y = 0; cells && y < bitmap->height; y++)
        trw_ps1_encode_pixels(bitmap->depth, cells + y * stride_of(bitmap), picture,
                              (first_row + y) * bitmap->width, bitmap->width);
    return cells && trw_overwrite(task, edit, bitmap->file, bitmap->offset,
                                  (trw_bytes){cells, size}, trw_ps1_bits(bitmap->depth));
}

bool trw_ps1_write_bitmap(trw_task *task, trw_edit *edit, const trw_ps1_bitmap *bitmap)
{
    const trw_picture *picture = trw_ps1_fit_bitmap(task, edit, bitmap);
    return picture && trw_ps1_store_pixels(task, edit, bitmap, picture, 0);
}
