// A world map of our own, in the rectangles that Final Fantasy Tactics uses.

#include "codec/vram.h"
#include "ps1/tim.h"

enum { SECTOR = 2048, BLIT_HEADER_SIZE = 8, MAP_WIDTH = 496, MAP_HEIGHT = 368 };

typedef struct stream {
    trw_buffer out;
    size_t sector_start;
    uint32_t blit_count; // in the last sector
} stream;

static void begin_sector(stream *file)
{
    trw_put_padding(&file->out, SECTOR);
    file->sector_start = file->out.size;
    file->blit_count = 0;
    trw_put_u32(&file->out, 0);
}

static size_t room_for_cells(const stream *file)
{
    size_t used = file->out.size - file->sector_start + BLIT_HEADER_SIZE;
    return used < SECTOR ? (SECTOR - used) / TRW_CELL_SIZE : 0;
}

// Whole rows where they fit, and parts of a row to fill each sector.
static void upload(stream *file, trw_vram_area area, const trw_buffer *cells)
{
    size_t total = (size_t)trw_cell_count(area);
    for (size_t sent = 0; sent < total && trw_ok(file->out.task);) {
        if (room_for_cells(file) == 0)
            begin_sector(file);
        size_t column = sent % area.width;
        size_t room = TRW_MIN(room_for_cells(file), total - sent);
        size_t width = TRW_MIN(area.width - column, room);
        size_t height = width == area.width ? room / width : 1;
        trw_put_u16(&file->out, (uint16_t)(area.x + column));
        trw_put_u16(&file->out, (uint16_t)(area.y + sent / area.width));
        trw_put_u16(&file->out, (uint16_t)width);
        trw_put_u16(&file->out, (uint16_t)height);
        trw_put(&file->out, cells->data + sent * TRW_CELL_SIZE, width * height * TRW_CELL_SIZE);
        trw_patch_u32(&file->out, file->sector_start, ++file->blit_count);
        sent += width * height;
    }
}

static void upload_palette(stream *file, const trw_picture *picture, uint16_t y)
{
    trw_buffer cells = {.task = file->out.task};
    put_ps1_palette(&cells, picture);
    begin_sector(file);
    upload(file, (trw_vram_area){0, y, (uint16_t)picture->palette_size, 1}, &cells);
}

static void upload_map_piece(stream *file, const trw_picture *map, trw_vram_area area, size_t x,
                             size_t y)
{
    trw_buffer cells = {.task = file->out.task};
    for (size_t row = y; row < y + area.height && trw_ok(cells.task); row++)
        trw_put(&cells, map->indices + row * MAP_WIDTH + x, (size_t)area.width * TRW_CELL_SIZE);
    upload_palette(file, map, 480);
    upload(file, area, &cells);
}

static trw_bytes finish(stream *file)
{
    trw_put_padding(&file->out, SECTOR);
    return trw_buffer_bytes(&file->out);
}

static trw_bytes make_world(trw_task *task)
{
    stream file = {.out = {.task = task}};
    trw_picture map = art_island(task, MAP_WIDTH, MAP_HEIGHT, 256, 11);
    upload_map_piece(&file, &map, (trw_vram_area){768, 0, 120, 240}, 0, 0);
    upload_map_piece(&file, &map, (trw_vram_area){896, 0, 128, 240}, 240, 0);
    upload_map_piece(&file, &map, (trw_vram_area){256, 256, 120, 128}, 0, 240);
    upload_map_piece(&file, &map, (trw_vram_area){256, 384, 128, 128}, 240, 240);
    return finish(&file);
}

// Rectangles that the game does not have.
static trw_bytes make_other_stream(trw_task *task)
{
    stream file = {.out = {.task = task}};
    trw_picture pictures[] = {art_island(task, 48, 40, 256, 3), art_bricks(task, 32, 32, 16)};
    trw_vram_area areas[] = {{64, 0, 24, 40}, {128, 16, 8, 32}};
    for (size_t i = 0; i < TRW_COUNT(pictures) && trw_ok(task); i++) {
        trw_buffer cells = {.task = task};
        put_ps1_indices(&cells, &pictures[i]);
        upload_palette(&file, &pictures[i], (uint16_t)(500 + i));
        upload(&file, areas[i], &cells);
    }
    return finish(&file);
}

void add_wldtex_samples(trw_task *task, sample_set *samples)
{
    add_sample(task, &samples->demo, "WORLD/WLDTEX.TM2", make_world(task));
    add_sample(task, &samples->extra, "fft/OTHER.TM2", make_other_stream(task));
}
