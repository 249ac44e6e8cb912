#include "format/ps1/tim_write.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "format/ps1/blending.h"

enum { PLACE_SIZE = 4, PLACE_BEFORE_CELLS = 8, BLOCK_HEADER_SIZE = 12 };

static size_t size_of(trw_tim_block block)
{
    return (size_t)trw_cell_count(block.area) * TRW_CELL_SIZE;
}

// The old cells are the start, because they hold bits that no PNG does.
static uint8_t *copy_cells(trw_task *task, const trw_node *node, trw_tim_block block)
{
    const trw_source *source = trw_node_bytes(task, node);
    uint8_t *cells = trw_allocate_raw(task, size_of(block));
    return source && cells && trw_source_read(task, source, block.offset, cells, size_of(block))
               ? cells
               : NULL;
}

// ---- Another size ----

static bool overlap(trw_vram_area a, trw_vram_area b)
{
    return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height &&
           b.y < a.y + a.height;
}

static bool find_area(trw_task *task, const trw_tim *tim, const trw_picture *picture,
                      trw_vram_area *area)
{
    uint64_t bits = (uint64_t)picture->width * trw_ps1_bits(tim->depth);
    trw_vram_area old = tim->pixels.area;
    if (bits % 16)
        return trw_fail(task, TROWEL_REFUSED,
                        "at %u bits a pixel, its width must be a multiple of %d",
                        trw_ps1_bits(tim->depth), tim->depth == TRW_PS1_4_BIT ? 4 : 2);
    if (old.x + bits / 16 > TRW_VRAM_WIDTH || (uint64_t)old.y + picture->height > TRW_VRAM_HEIGHT)
        return trw_fail(task, TROWEL_REFUSED,
                        "at its place in VRAM, %u,%u, there is room for only %" PRIu32 "x%d pixels",
                        old.x, old.y,
                        trw_ps1_pixels_in(tim->depth, (uint32_t)TRW_MAX(TRW_VRAM_WIDTH - old.x, 0)),
                        TRW_MAX(TRW_VRAM_HEIGHT - old.y, 0));
    *area = (trw_vram_area){old.x, old.y, (uint16_t)(bits / 16), (uint16_t)picture->height};
    trw_vram_area palettes = tim->palettes.area;
    return !overlap(*area, palettes) || overlap(old, palettes) ||
           trw_fail(
               task, TROWEL_REFUSED,
               "at that size it would cover its own palette, at %u,%u in VRAM; make it smaller",
               palettes.x, palettes.y);
}

// Its pixels blend if most of the old ones did.
static bool resize_pixels(trw_task *task, trw_edit *edit, const trw_tim *tim,
                          const trw_picture *picture, const uint8_t *old_cells)
{
    trw_vram_area area;
    if (!find_area(task, tim, picture, &area))
        return false;
    size_t stride = (size_t)area.width * TRW_CELL_SIZE;
    size_t size = (size_t)trw_align_up(stride * area.height, 4); // DMA sends whole words
    trw_buffer block = {.task = task};
    trw_put_u32(&block, (uint32_t)(BLOCK_HEADER_SIZE + size));
    const uint16_t fields[] = {area.x, area.y, area.width, area.height};
    for (size_t i = 0; i < TRW_COUNT(fields); i++)
        trw_put_u16(&block, fields[i]);
    uint8_t *cells = trw_put_space(&block, size);
    if (!cells)
        return false;
    memset(cells, 0, size);
    if (tim->depth == TRW_PS1_16_BIT)
        trw_ps1_fill_like(cells, (size_t)trw_cell_count(area), old_cells,
                          (size_t)trw_cell_count(tim->pixels.area));
    for (size_t y = 0; y < picture->height; y++)
        trw_ps1_encode_pixels(tim->depth, cells + y * stride, picture, y * picture->width,
                              picture->width);
    uint64_t start = tim->pixels.offset - BLOCK_HEADER_SIZE;
    edit->note = "the game may still draw it at the old size, or keep something else in that VRAM";
    return trw_splice(task, edit, edit->file->node, start,
                      TRW_MIN(tim->end, edit->file->source->size) - start,
                      trw_memory_source(task, trw_buffer_bytes(&block)));
}

// ---- Pictures ----

static bool write_pixels(trw_task *task, trw_edit *edit, const trw_tim *tim,
                         const trw_picture *picture)
{
    const trw_node *node = edit->file->node;
    size_t stride = (size_t)tim->pixels.area.width * TRW_CELL_SIZE;
    uint8_t *cells = copy_cells(task, node, tim->pixels);
    if (!cells)
        return false;
    if (!trw_same_size(picture, &edit->picture.old))
        return resize_pixels(task, edit, tim, picture, cells);
    for (size_t y = 0; y < picture->height; y++)
        trw_ps1_encode_pixels(tim->depth, cells + y * stride, picture, y * picture->width,
                              picture->width);
    // Rows of 24-bit pixels may end in spare bytes, so the unit there is the channel.
    unsigned unit = tim->depth == TRW_PS1_24_BIT ? 8 : trw_ps1_bits(tim->depth);
    return trw_overwrite(task, edit, node, tim->pixels.offset,
                         (trw_bytes){cells, size_of(tim->pixels)}, unit);
}

bool trw_tim_write(trw_task *task, trw_edit *edit, const trw_tim *tim, const trw_node *palette_file,
                   bool may_resize)
{
    bool has_pixels = size_of(tim->pixels) > 0;
    bool has_palettes = size_of(tim->palettes) > 0 && tim->depth < TRW_PS1_16_BIT;
    size_t count = (size_t)trw_cell_count(tim->palettes.area);
    uint8_t *cells =
        has_palettes || !has_pixels ? copy_cells(task, palette_file, tim->palettes) : NULL;
    trw_picture_rules rules = {
        .nearest =
            has_pixels && tim->depth == TRW_PS1_24_BIT ? trw_nearest_opaque : trw_nearest_555,
        .color_count = (uint32_t)count,
        .has_fixed_palette = !has_palettes,
        .may_resize = may_resize && has_pixels,
    };
    if (cells && has_pixels)
        rules.blends = trw_ps1_read_blending(task, &edit->picture.old, cells, count);
    const trw_picture *picture = trw_ok(task) ? trw_fit_edit(task, edit, rules) : NULL;
    if (!picture || (has_pixels && !write_pixels(task, edit, tim, picture)))
        return false;
    if (!cells)
        return true;
    if (rules.blends)
        trw_ps1_encode_palettes(cells, picture->palettes, rules.blends, count);
    else
        trw_ps1_encode_colors(cells, picture->colors, count);
    return trw_overwrite(task, edit, palette_file, tim->palettes.offset,
                         (trw_bytes){cells, size_of(tim->palettes)}, 16);
}

// ---- Replacements ----

static bool keep_place(trw_task *task, const trw_edit *edit, trw_tim_block old, trw_tim_block new,
                       trw_patches *patches)
{
    if (!size_of(old) || !size_of(new) || (old.area.x == new.area.x &&old.area.y == new.area.y))
        return true;
    trw_vram_area placed = {old.area.x, old.area.y, new.area.width, new.area.height};
    if (trw_vram_holds(old.area) && !trw_vram_holds(placed))
        return trw_fail(task, TROWEL_REFUSED,
                        "its %ux%u cells do not fit in VRAM at the game's place, %u,%u; make the "
                        "picture smaller",
                        placed.width, placed.height, placed.x, placed.y);
    uint8_t place[PLACE_SIZE];
    trw_set_le16(place, placed.x);
    trw_set_le16(place + 2, placed.y);
    trw_bytes bytes = {trw_copy(task, place, sizeof place), sizeof place};
    return trw_append(task, patches,
                      (trw_patch){edit->origin, new.offset - PLACE_BEFORE_CELLS, PLACE_SIZE,
                                  .content = trw_memory_source(task, bytes)});
}

bool trw_tim_keep_places(trw_task *task, const trw_edit *edit, const trw_tim *old,
                         const trw_tim *new, trw_patches *patches)
{
    return keep_place(task, edit, old->palettes, new->palettes, patches) &&
           keep_place(task, edit, old->pixels, new->pixels, patches);
}
