// A battle map of our own: a row of steps with a ramp, by day and by night.

#include "ps1/tim.h"

enum { COLUMNS = 3, ROWS = 2, TILE = 28, STEP = 12, SECTION_COUNT = 49, SECTOR = 2048 };
enum { POLYGONS_AT = 0x40, PALETTES_AT = 0x44, LIGHTS_AT = 0x64, TERRAIN_AT = 0x68 };
enum { RAMP = 1, RISES_EAST = 0x52, TILE_COUNT = COLUMNS * ROWS };

static int height_of(int column, bool is_east)
{
    return column < RAMP || (column == RAMP && !is_east) ? 1 : 3;
}

static void put_vector(trw_buffer *out, int x, int y, int z)
{
    trw_put_u16(out, (uint16_t)x);
    trw_put_u16(out, (uint16_t)y);
    trw_put_u16(out, (uint16_t)z);
}

static void begin_section(trw_buffer *out, size_t offset_at)
{
    trw_put_padding(out, 4);
    trw_patch_u32(out, offset_at, (uint32_t)out->size);
}

// A textured quad for each tile, and a black one for the front of each column.
static void put_polygons(trw_buffer *out)
{
    const uint16_t counts[] = {0, TILE_COUNT, 0, COLUMNS};
    for (size_t i = 0; i < TRW_COUNT(counts); i++)
        trw_put_u16(out, counts[i]);
    for (int i = 0; i < 4 * TILE_COUNT; i++) {
        int column = i / 4 % COLUMNS;
        put_vector(out, (column + i % 2) * TILE, -STEP * height_of(column, i % 2),
                   (i / 4 / COLUMNS + 1 - i / 2 % 2) * TILE);
    }
    for (int i = 0; i < 4 * COLUMNS; i++)
        put_vector(out, (i / 4 + i % 2) * TILE, i / 2 % 2 ? 0 : -STEP * height_of(i / 4, i % 2), 0);
    for (int i = 0; i < 4 * TILE_COUNT; i++) {
        bool is_ramp = i / 4 % COLUMNS == RAMP;
        put_vector(out, is_ramp ? -2666 : 0, is_ramp ? -3110 : -4096, 0);
    }
    for (int i = 0; i < TILE_COUNT; i++) {
        bool is_ramp = i % COLUMNS == RAMP;
        trw_put(out, (uint8_t[]){0, 0, is_ramp, 0x78, 32, 0, 12 + is_ramp, 0, 0, 32, 32, 32}, 12);
    }
    trw_put_fill(out, 0, (uint64_t)4 * COLUMNS);
    for (int i = 0; i < TILE_COUNT; i++)
        trw_put(out, (uint8_t[]){(uint8_t)(i / COLUMNS << 1), (uint8_t)(i % COLUMNS)}, 2);
}

static void put_terrain(trw_buffer *out)
{
    trw_put(out, (uint8_t[]){COLUMNS, ROWS}, 2);
    for (int i = 0; i < TILE_COUNT; i++) {
        bool is_ramp = i % COLUMNS == RAMP;
        trw_put(out,
                (uint8_t[]){3, 0, (uint8_t)height_of(i % COLUMNS, false), is_ramp ? 2 : 0,
                            is_ramp ? RISES_EAST : 0, 0, i == TILE_COUNT - 1 ? 2 : 0, 0},
                8);
    }
    trw_put_fill(out, 0, 2 * 2048 - 8 * TILE_COUNT);
}

static void put_palettes(trw_buffer *out, const trw_picture pages[2], float darkness)
{
    for (size_t i = 0; i < 256 && trw_ok(out->task); i++) {
        trw_color color =
            art_mix(pages[i / 16 % 2].palettes[i % 16], (trw_color){8, 8, 48, 255}, darkness);
        trw_put_u16(out, i < 32 ? trw_color_to_555(color) : 0);
    }
}

static void put_lights(trw_buffer *out)
{
    for (int i = 0; i < 3; i++)
        put_vector(out, 2040, 0, 0);
    for (int i = 0; i < 3; i++)
        put_vector(out, 0, -4096, 0);
    trw_put(out, (uint8_t[]){51, 51, 51, 102, 153, 255, 204, 204, 255}, 9);
}

static trw_bytes make_mesh(trw_task *task, const trw_picture pages[2], bool is_night)
{
    trw_buffer out = {.task = task};
    trw_put_fill(&out, 0, SECTION_COUNT * sizeof(uint32_t));
    begin_section(&out, PALETTES_AT);
    put_palettes(&out, pages, is_night ? 0.6F : 0);
    if (is_night)
        return trw_buffer_bytes(&out);
    begin_section(&out, POLYGONS_AT);
    put_polygons(&out);
    begin_section(&out, LIGHTS_AT);
    put_lights(&out);
    begin_section(&out, TERRAIN_AT);
    put_terrain(&out);
    return trw_buffer_bytes(&out);
}

static void put_record(trw_buffer *out, uint8_t time, uint16_t kind, uint32_t sector, size_t size)
{
    trw_put(out, (uint8_t[]){0x22, 0, 0, time}, 4);
    trw_put_u32(out, kind);
    trw_put_u32(out, sector);
    trw_put_u32(out, (uint32_t)trw_align_up(size, SECTOR));
    trw_put_u32(out, 0);
}

void add_fft_map_samples(trw_task *task, sample_set *samples)
{
    const trw_picture pages[] = {art_bricks(task, 256, 256, 16), art_island(task, 256, 256, 16, 5)};
    trw_buffer texture = {.task = task};
    put_ps1_indices(&texture, &pages[0]);
    put_ps1_indices(&texture, &pages[1]);
    trw_put_fill(&texture, 0, texture.size);
    trw_bytes day = make_mesh(task, pages, false);
    trw_bytes night = make_mesh(task, pages, true);
    trw_buffer list = {.task = task};
    put_record(&list, 0, 0x2E01, 1064, day.size);
    put_record(&list, 0, 0x1701, 1000, texture.size);
    put_record(&list, 0x80, 0x3001, 1067, night.size);
    put_record(&list, 0, 0x3101, 0, 0);
    add_sample(task, &samples->extra, "fft/MAP/MAP001.GNS", trw_buffer_bytes(&list));
    add_sample(task, &samples->extra, "fft/MAP/MAP001.8", trw_buffer_bytes(&texture));
    add_sample(task, &samples->extra, "fft/MAP/MAP001.9", day);
    add_sample(task, &samples->extra, "fft/MAP/MAP001.11", night);
}
