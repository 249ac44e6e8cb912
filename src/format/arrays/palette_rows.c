#include "format/arrays/retile.h"

enum { ROWS = TRW_MAX_COLORS / TRW_ROW_COLORS };

typedef struct confiner {
    const trw_picture *old;
    trw_picture picture;
    size_t color_count;
    bool is_taken[TRW_MAX_COLORS];
    size_t inexact; // pixels
} confiner;

typedef struct cell_pixels {
    size_t items[TRW_TILE_PIXELS]; // those that are not transparent
    size_t count;
    unsigned old_row;
} cell_pixels;

static unsigned distance(trw_color a, trw_color b)
{
    int red = a.red - b.red;
    int green = a.green - b.green;
    int blue = a.blue - b.blue;
    return (unsigned)(red * red + green * green + blue * blue);
}

// The first entry of every row is transparent.
static unsigned nearest_in_row(const trw_color *palette, unsigned row, unsigned index)
{
    if (index / TRW_ROW_COLORS == row && index % TRW_ROW_COLORS)
        return index;
    unsigned best = row * TRW_ROW_COLORS + 1;
    for (unsigned i = best + 1; i % TRW_ROW_COLORS; i++) {
        if (distance(palette[i], palette[index]) < distance(palette[best], palette[index]))
            best = i;
    }
    return best;
}

static unsigned error_in_row(const trw_picture *picture, const cell_pixels *cell, unsigned row)
{
    unsigned sum = 0;
    for (size_t i = 0; i < cell->count; i++) {
        unsigned index = picture->indices[cell->items[i]];
        sum += distance(picture->palettes[index],
                        picture->palettes[nearest_in_row(picture->palettes, row, index)]);
    }
    return sum;
}

static unsigned choose_row(const trw_picture *picture, const cell_pixels *cell)
{
    unsigned first = picture->indices[cell->items[0]] / TRW_ROW_COLORS;
    bool is_even = true;
    for (size_t i = 0; i < cell->count; i++)
        is_even &= picture->indices[cell->items[i]] / TRW_ROW_COLORS == first;
    unsigned best = is_even ? first : cell->old_row;
    unsigned least = error_in_row(picture, cell, best);
    for (unsigned row = 0; row < ROWS && least > 0; row++) {
        unsigned error = error_in_row(picture, cell, row);
        if (error < least) {
            best = row;
            least = error;
        }
    }
    return best;
}

static uint8_t move_to_row(confiner *state, unsigned row, unsigned index)
{
    trw_color *palette = state->picture.palettes;
    unsigned moved = nearest_in_row(palette, row, index);
    for (unsigned i = row * TRW_ROW_COLORS + 1;
         distance(palette[moved], palette[index]) && i % TRW_ROW_COLORS && i < state->color_count;
         i++) {
        if (!state->is_taken[i]) {
            palette[i] = palette[index];
            moved = i;
        }
    }
    state->is_taken[moved] = true;
    state->inexact += distance(palette[moved], palette[index]) > 0;
    return (uint8_t)moved;
}

static void confine_cell(confiner *state, size_t left, size_t top)
{
    trw_picture *picture = &state->picture;
    cell_pixels cell = {0};
    for (size_t y = top; y < TRW_MIN(top + TRW_TILE_SIDE, picture->height); y++) {
        for (size_t x = left; x < TRW_MIN(left + TRW_TILE_SIDE, picture->width); x++) {
            size_t pixel = y * picture->width + x;
            cell.old_row |= state->old->indices[pixel] / TRW_ROW_COLORS;
            if (picture->indices[pixel])
                cell.items[cell.count++] = pixel;
        }
    }
    unsigned row = cell.count ? choose_row(picture, &cell) : 0;
    for (size_t i = 0; i < cell.count; i++)
        picture->indices[cell.items[i]] = move_to_row(state, row, picture->indices[cell.items[i]]);
}

static void find_taken(confiner *state)
{
    memset(state->is_taken, 0, sizeof state->is_taken);
    for (size_t i = 0; i < trw_pixel_count(&state->picture); i++)
        state->is_taken[state->picture.indices[i]] = true;
}

const trw_picture *trw_confine_to_rows(trw_task *task, const trw_picture *old,
                                       const trw_picture *new, size_t color_count)
{
    confiner state = {old, *new, .color_count = color_count};
    trw_picture *picture = &state.picture;
    picture->indices = trw_copy(task, new->indices, trw_pixel_count(new));
    picture->palettes = trw_copy(task, new->palettes, TRW_MAX_COLORS * sizeof(trw_color));
    if (!picture->indices || !picture->palettes)
        return NULL;
    find_taken(&state);
    for (size_t top = 0; top < picture->height; top += TRW_TILE_SIDE) {
        for (size_t left = 0; left < picture->width; left += TRW_TILE_SIDE)
            confine_cell(&state, left, top);
    }
    find_taken(&state);
    for (size_t i = 0; i < TRW_MAX_COLORS; i++)
        picture->palettes[i] = state.is_taken[i] ? picture->palettes[i] : old->palettes[i];
    if (state.inexact > 0)
        trw_warn(task,
                 "a tile can use only one row of 16 colours, so %zu pixels take the nearest colour "
                 "in their tile's row",
                 state.inexact);
    return trw_copy(task, picture, sizeof *picture);
}
