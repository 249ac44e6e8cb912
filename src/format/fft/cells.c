#include "format/fft/cells.h"

#include <inttypes.h>

typedef struct sheet {
    trw_picture stored;
    uint8_t *palettes; // the number of each pixel's
} sheet;

static bool read_sheet(trw_task *task, const trw_ps1_bitmap *bitmap, const trw_fft_cells *cells,
                       sheet *out)
{
    if (!trw_ps1_decode_bitmap(task, bitmap, &out->stored))
        return false;
    out->palettes = trw_new(task, uint8_t, trw_pixel_count(&out->stored));
    for (; out->palettes && cells->count; cells++) {
        for (size_t i = 0; i < cells->count; i++) {
            size_t x = cells->x + i % cells->columns * cells->width;
            size_t top = cells->y + i / cells->columns * cells->height;
            for (size_t y = top; y < top + cells->height; y++)
                memset(out->palettes + y * bitmap->width + x,
                       (int)(cells->first_palette + i * cells->palette_step), cells->width);
        }
    }
    return out->palettes != NULL;
}

bool trw_fft_decode_cells(trw_task *task, const trw_ps1_bitmap *bitmap, const trw_fft_cells *cells,
                          trw_picture *picture)
{
    sheet old;
    if (!read_sheet(task, bitmap, cells, &old) ||
        !trw_picture_make_direct(task, picture, bitmap->width, bitmap->height))
        return false;
    for (size_t i = 0; i < trw_pixel_count(picture); i++)
        picture->colors[i] = trw_color_at(&old.stored, old.palettes[i], i);
    return true;
}

// All the pixels of one palette are fitted to it as a picture of one row.
static bool fit_palette(trw_task *task, trw_edit *edit, trw_ps1_bitmap bitmap, sheet *all,
                        uint32_t palette)
{
    const trw_picture *painted = edit->picture.fitted;
    size_t count = 0;
    bool is_changed = false;
    for (size_t i = 0; i < trw_pixel_count(painted); i++) {
        if (all->palettes[i] != palette)
            continue;
        count++;
        is_changed |= !trw_looks_same(painted->colors[i], edit->picture.old.colors[i]);
    }
    if (!is_changed)
        return true;
    trw_edited_png png = {.origin = edit->origin};
    trw_picture_edit row = {.pngs = {&png, 1, 1}};
    if (!trw_picture_make_indexed(task, &row.old, count, 1, TRW_FFT_COLORS, 1) ||
        !trw_picture_make_direct(task, &png.picture, count, 1))
        return false;
    row.old.palettes = trw_palette_of(&all->stored, palette);
    for (size_t i = 0, at = 0; at < count; i++) {
        if (all->palettes[i] == palette) {
            row.old.indices[at] = all->stored.indices[i];
            png.picture.colors[at++] = painted->colors[i];
        }
    }
    trw_picture_edit whole = edit->picture;
    edit->picture = row;
    bitmap.palettes_at += (uint64_t)palette * TRW_FFT_PALETTE_SIZE;
    bitmap.palette_count = 1;
    const trw_picture *fitted = trw_ps1_fit_bitmap(task, edit, &bitmap);
    edit->picture = whole;
    for (size_t i = 0, at = 0; fitted && at < count; i++) {
        if (all->palettes[i] == palette)
            all->stored.indices[i] = fitted->indices[at++];
    }
    return trw_prefix_failure(task, "the cell of palette %" PRIu32, palette);
}

bool trw_fft_write_cells(trw_task *task, trw_edit *edit, const trw_ps1_bitmap *bitmap,
                         const trw_fft_cells *cells)
{
    sheet all;
    if (!read_sheet(task, bitmap, cells, &all) ||
        !trw_fit_edit(task, edit, (trw_picture_rules){.nearest = trw_nearest_555}))
        return false;
    for (uint32_t i = 0; i < bitmap->palette_count && trw_ok(task); i++)
        fit_palette(task, edit, *bitmap, &all, i);
    edit->picture.fitted = NULL; // the palettes may not have had room for all of it
    return trw_ok(task) && trw_ps1_store_pixels(task, edit, bitmap, &all.stored, 0);
}
