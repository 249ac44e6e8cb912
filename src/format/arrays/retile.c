#include "format/arrays/retile.h"

enum { AFFINE_TILES = 256, LARGEST_TILE = 2 * TRW_TILE_PIXELS, OPAQUE_BIT = 0x8000 };

unsigned trw_stored_value(const trw_heading *heading, const trw_picture *picture, size_t pixel,
                          unsigned old_value)
{
    if (picture->indices)
        return picture->indices[pixel];
    trw_color color = picture->colors[pixel];
    if (color.alpha == 0)
        return old_value & ~(unsigned)OPAQUE_BIT;
    return trw_color_to_555(color) | (heading->alpha_bits ? OPAQUE_BIT : old_value & OPAQUE_BIT);
}

bool trw_pixel_differs(const trw_picture *old, const trw_picture *new, size_t pixel)
{
    return new->indices ? old->indices[pixel] != new->indices[pixel]
                        : !trw_looks_same(old->colors[pixel], new->colors[pixel]);
}

// ---- A stock of tiles, or of metatiles ----

typedef struct stock {
    const char *name;
    trw_buffer *records;
    size_t size; // of one
    size_t limit;
    trw_map by_content;
    // One that no cell has ever shown may be used by the game's code, and so is never overwritten.
    bool was_used[TRW_MAX_TILES];
    bool is_used[TRW_MAX_TILES];
} stock;

static size_t count_of(const stock *all)
{
    return TRW_MIN(all->records->size / all->size, all->limit);
}

static uint8_t *record_at(const stock *all, size_t number)
{
    return all->records->data + number * all->size;
}

static void take_stock(trw_task *task, stock *all)
{
    for (size_t i = 0; i < count_of(all); i++)
        trw_map_add(task, &all->by_content, trw_hash(record_at(all, i), all->size), i);
}

static size_t find_record(stock *all, const uint8_t *record)
{
    size_t number = trw_map_get(&all->by_content, trw_hash(record, all->size));
    if (number == TRW_ABSENT || memcmp(record_at(all, number), record, all->size) != 0)
        return TRW_ABSENT;
    all->is_used[number] = true;
    return number;
}

static bool is_spare(const stock *all, size_t number)
{
    return all->was_used[number] && !all->is_used[number];
}

// Over the one that it replaces, over another that is no longer needed, or else at the end.
static size_t add_record(trw_task *task, stock *all, const uint8_t *record, size_t replaced)
{
    size_t count = count_of(all);
    size_t number = is_spare(all, replaced) ? replaced : 0;
    while (number < count && !is_spare(all, number))
        number++;
    if (number == all->limit)
        trw_set_failure(task, TROWEL_REFUSED,
                        "it needs more than the %zu %s that its map can number", all->limit,
                        all->name);
    else if (number == count)
        trw_put_fill(all->records, 0, (count + 1) * all->size - all->records->size);
    if (!trw_map_set(task, &all->by_content, trw_hash(record, all->size), number))
        return 0;
    memcpy(record_at(all, number), record, all->size);
    all->is_used[number] = true;
    return number;
}

// ---- Cells ----

typedef struct retiler {
    trw_task *task;
    const trw_retiling *job;
    size_t columns, rows; // of cells
    uint16_t *cells;
    bool *is_changed;
    trw_bytes old_tiles;
} retiler;

// TRW_ABSENT if that pixel of the cell lies outside the picture.
static size_t pixel_of(const retiler *state, size_t cell, unsigned within)
{
    const trw_picture *picture = state->job->new;
    size_t x = cell % state->columns * TRW_TILE_SIDE + within % TRW_TILE_SIDE;
    size_t y = cell / state->columns * TRW_TILE_SIDE + within / TRW_TILE_SIDE;
    return x < picture->width && y < picture->height ? y * picture->width + x : TRW_ABSENT;
}

// Gives whether any has changed.
static bool survey_cells(retiler *state, stock *tiles)
{
    const trw_retiling *job = state->job;
    trw_export_parts parts = {.map = trw_buffer_bytes(job->map)};
    if (job->metatiles)
        parts.metatiles = trw_buffer_bytes(job->metatiles);
    bool has_changed = false;
    bool is_whole = true;
    for (size_t i = 0; i < state->columns * state->rows; i++) {
        uint32_t cell = trw_cell_at(job->layout, &parts, i % state->columns, i / state->columns);
        size_t tile = cell & TRW_CELL_TILE;
        for (unsigned k = 0; k < TRW_TILE_PIXELS && !state->is_changed[i]; k++) {
            size_t pixel = pixel_of(state, i, k);
            state->is_changed[i] =
                pixel != TRW_ABSENT && trw_pixel_differs(job->old, job->new, pixel);
        }
        state->cells[i] = (uint16_t)cell;
        tiles->was_used[tile] = !job->shares_tiles;
        tiles->is_used[tile] |= !state->is_changed[i];
        has_changed |= state->is_changed[i];
        is_whole &= cell != TRW_NO_CELL && tile < count_of(tiles);
    }
    if (has_changed && !is_whole)
        return trw_fail(state->task, TROWEL_REFUSED,
                        "its map leads past its tiles, so it cannot be cut into tiles again");
    return has_changed;
}

// Its tile as the cell shows it, with the edit on top. Gives the cell, with its new palette row.
static unsigned paint_cell(const retiler *state, size_t index, unsigned values[TRW_TILE_PIXELS])
{
    const trw_retiling *job = state->job;
    const trw_heading *heading = job->layout->heading;
    unsigned cell = state->cells[index];
    const uint8_t *tile =
        state->old_tiles.data + (cell & TRW_CELL_TILE) * trw_tile_size(job->layout);
    for (unsigned k = 0; k < TRW_TILE_PIXELS; k++) {
        size_t pixel = pixel_of(state, index, k);
        values[k] = trw_pixel_value(tile, trw_place_in_tile(cell, k), heading->bits);
        if (pixel == TRW_ABSENT || !trw_pixel_differs(job->old, job->new, pixel))
            continue;
        values[k] = trw_stored_value(heading, job->new, pixel, values[k]);
        if (heading->bits == 4 && values[k])
            cell = cell % (1U << TRW_CELL_ROW_SHIFT) | values[k] / TRW_ROW_COLORS
                                                           << TRW_CELL_ROW_SHIFT;
    }
    return cell;
}

static void make_tile(uint8_t *tile, const unsigned *values, unsigned cell, unsigned bits)
{
    for (unsigned k = 0; k < TRW_TILE_PIXELS; k++)
        trw_set_pixel_value(tile, trw_place_in_tile(cell, k), bits, values[k]);
}

static void retile_cell(retiler *state, stock *tiles, size_t index)
{
    const trw_export_layout *layout = state->job->layout;
    unsigned values[TRW_TILE_PIXELS];
    uint8_t tile[LARGEST_TILE] = {0};
    unsigned old = paint_cell(state, index, values);
    unsigned cell = old;
    size_t number = TRW_ABSENT;
    for (unsigned way = 0; way < (layout->map_item_size == 1 ? 1U : 4U) && number == TRW_ABSENT;
         way++) {
        cell = old ^ way * TRW_CELL_MIRRORS_X;
        make_tile(tile, values, cell, layout->heading->bits);
        number = find_record(tiles, tile);
    }
    if (number == TRW_ABSENT) {
        cell = old;
        make_tile(tile, values, cell, layout->heading->bits);
        number = add_record(state->task, tiles, tile, old & TRW_CELL_TILE);
    }
    state->cells[index] = (uint16_t)((cell & ~(unsigned)TRW_CELL_TILE) | number);
}

// ---- Maps ----

static uint8_t *map_item(const trw_retiling *job, size_t index)
{
    const trw_export_layout *layout = job->layout;
    return job->map->data + trw_map_place(layout, index % layout->columns, index / layout->columns);
}

static void gather_metatile(const retiler *state, size_t index, uint8_t *record)
{
    const trw_export_layout *layout = state->job->layout;
    const uint16_t *cells = state->cells + index % layout->columns * layout->meta_width +
                            index / layout->columns * layout->meta_height * state->columns;
    for (size_t y = 0; y < layout->meta_height; y++) {
        for (size_t x = 0; x < layout->meta_width; x++, record += sizeof *cells)
            trw_set_le16(record, cells[y * state->columns + x]);
    }
}

static void store_metatiles(retiler *state)
{
    const trw_retiling *job = state->job;
    size_t count = (size_t)job->layout->columns * job->layout->rows;
    stock all = {"metatiles", job->metatiles, trw_metatile_size(job->layout),
                 .limit = TRW_MAX_TILES};
    uint8_t *record = trw_allocate_raw(state->task, all.size);
    take_stock(state->task, &all);
    for (size_t i = 0; record && i < count; i++) {
        size_t number = trw_le16(map_item(job, i)) & TRW_CELL_TILE;
        gather_metatile(state, i, record);
        state->is_changed[i] = memcmp(record, record_at(&all, number), all.size) != 0;
        all.was_used[number] = true;
        all.is_used[number] |= !state->is_changed[i];
    }
    for (size_t i = 0; record && i < count && trw_ok(state->task); i++) {
        if (!state->is_changed[i])
            continue;
        unsigned item = trw_le16(map_item(job, i));
        gather_metatile(state, i, record);
        size_t number = find_record(&all, record);
        if (number == TRW_ABSENT)
            number = add_record(state->task, &all, record, item & TRW_CELL_TILE);
        trw_set_le16(map_item(job, i), (uint16_t)((item & ~(unsigned)TRW_CELL_TILE) | number));
    }
}

bool trw_retile(trw_task *task, const trw_retiling *job)
{
    const trw_export_layout *layout = job->layout;
    retiler state = {task, job, (size_t)layout->columns * layout->meta_width,
                     .rows = (size_t)layout->rows * layout->meta_height};
    size_t count = state.columns * state.rows;
    stock tiles = {"tiles", job->tiles, trw_tile_size(layout),
                   .limit = layout->map_item_size == 1 ? AFFINE_TILES : TRW_MAX_TILES};
    state.cells = trw_new(task, uint16_t, count);
    state.is_changed = trw_new(task, bool, count);
    if (!state.cells || !state.is_changed || !survey_cells(&state, &tiles))
        return trw_ok(task);
    state.old_tiles =
        (trw_bytes){trw_copy(task, job->tiles->data, job->tiles->size), job->tiles->size};
    take_stock(task, &tiles);
    for (size_t i = 0; i < count && trw_ok(task); i++) {
        if (!state.is_changed[i])
            continue;
        retile_cell(&state, &tiles, i);
        if (!job->metatiles)
            trw_set_pixel_value(map_item(job, i), 0, 8 * layout->map_item_size, state.cells[i]);
    }
    if (job->metatiles && trw_ok(task))
        store_metatiles(&state);
    return trw_ok(task);
}
