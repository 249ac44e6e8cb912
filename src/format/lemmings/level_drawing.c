#include <inttypes.h>

#include "format/lemmings/level_drawing.h"
#include "format/lemmings/level_files.h"

enum { ARROW_SIDE = 16, STRIP_WIDTH = 8 };

// By default that is the whole level a thousand times over.
enum { COVERED_PER_ALLOWED_PIXEL = 4 };

// ---- Terrain ----

// The arrows are a texture too: one that is fixed to the level, and painted on what is there.
static void draw_arrows(trw_picture *terrain, const trw_level *level)
{
    static const uint16_t rows[ARROW_SIDE] = {0, 0x200, 0x600, 0xE00, 0x1E00, 0xE00, 0x600, 0x200,
                                              0, 0x002, 0x006, 0x00E, 0x001E, 0x00E, 0x006, 0x002};
    uint8_t texels[ARROW_SIDE * ARROW_SIDE];
    for (size_t i = 0; i < sizeof texels; i++)
        texels[i] = rows[i / ARROW_SIDE] >> i % ARROW_SIDE & 1;
    const uint8_t map[] = {0, level->arrow_color};
    const trw_area_table *areas = &level->one_way;
    for (size_t i = 0; i < areas->count; i++) {
        int32_t left = trw_table_item(areas->left, i);
        int32_t top = trw_table_item(areas->top, i);
        bool points_right = trw_table_item(areas->directions, i) != 0;
        int32_t column = (points_right ? left : ~left) & (ARROW_SIDE - 1);
        trw_draw_piece(terrain, &(trw_terrain_piece){
                                    .flags = TRW_PIECE_IS_MASKED,
                                    .left = left,
                                    .top = top,
                                    .right = trw_table_item(areas->right, i),
                                    .bottom = trw_table_item(areas->bottom, i),
                                    .origin_x = column * TRW_ONE_TEXEL,
                                    .origin_y = (top & (ARROW_SIDE - 1)) * TRW_ONE_TEXEL,
                                    .scale_x = points_right ? TRW_ONE_TEXEL : -TRW_ONE_TEXEL,
                                    .scale_y = TRW_ONE_TEXEL,
                                    .texture = {texels, ARROW_SIDE, ARROW_SIDE, false},
                                    .map = map,
                                });
    }
}

static bool make_canvas(trw_task *task, const trw_level *level, uint32_t width, uint32_t height,
                        trw_picture *canvas)
{
    if (!trw_picture_make_indexed(task, canvas, width, height, TRW_MAX_COLORS, 1))
        return false;
    trw_set_ds_palette(canvas, level->embedded.palette, TRW_MAX_COLORS);
    return true;
}

// The time goes with the pixels that the pieces cover, and 60 bytes can cover them all.
static bool is_within_limit(trw_task *task, const trw_level *level)
{
    uint64_t covered = 0;
    for (size_t i = 0; i < level->piece_count; i++) {
        const trw_terrain_piece *piece = &level->pieces[i].piece;
        int64_t width = TRW_MIN(piece->right + 1, TRW_LEVEL_WIDTH) - TRW_MAX(piece->left, 0);
        int64_t height = TRW_MIN(piece->bottom + 1, TRW_LEVEL_HEIGHT) - TRW_MAX(piece->top, 0);
        covered += width > 0 && height > 0 ? (uint64_t)(width * height) : 0;
    }
    uint64_t needed = (covered + COVERED_PER_ALLOWED_PIXEL - 1) / COVERED_PER_ALLOWED_PIXEL;
    return needed <= task->options->limits.pixels ||
           trw_fail(task, TROWEL_OVER_LIMIT,
                    "its %zu pieces cover the level %" PRIu64
                    " times over, which is past the limit; --max-pixels %" PRIu64 " draws it",
                    level->piece_count, covered / TRW_LEVEL_WIDTH / TRW_LEVEL_HEIGHT, needed);
}

bool trw_draw_terrain(trw_task *task, const trw_level *level, trw_picture *terrain)
{
    if (!is_within_limit(task, level) ||
        !make_canvas(task, level, TRW_LEVEL_WIDTH, TRW_LEVEL_HEIGHT, terrain))
        return false;
    for (size_t i = 0; i < level->piece_count; i++) {
        if (level->pieces[i].piece.texture.data)
            trw_draw_piece(terrain, &level->pieces[i].piece);
    }
    draw_arrows(terrain, level);
    return true;
}

// ---- Thumbnails ----

static size_t place_in_strips(size_t x, size_t y)
{
    return (x / STRIP_WIDTH * TRW_THUMBNAIL_HEIGHT + y) * STRIP_WIDTH + x % STRIP_WIDTH;
}

void trw_make_thumbnail(const trw_picture *terrain, uint8_t strips[TRW_THUMBNAIL_SIZE])
{
    // The editor's own fixed-point steps, a little short of 1600/240 across.
    for (size_t y = 0; y < TRW_THUMBNAIL_HEIGHT; y++) {
        const uint8_t *row = terrain->indices + (y * 21 >> 2) * TRW_LEVEL_WIDTH;
        for (size_t x = 0; x < TRW_THUMBNAIL_WIDTH; x++)
            strips[place_in_strips(x, y)] = row[x * 13653 >> 11];
    }
}

bool trw_decode_thumbnail(trw_task *task, const trw_level *level, trw_picture *picture)
{
    if (!make_canvas(task, level, TRW_THUMBNAIL_WIDTH, TRW_THUMBNAIL_HEIGHT, picture))
        return false;
    for (size_t y = 0; y < TRW_THUMBNAIL_HEIGHT; y++) {
        for (size_t x = 0; x < TRW_THUMBNAIL_WIDTH; x++)
            picture->indices[y * TRW_THUMBNAIL_WIDTH + x] = level->thumbnail[place_in_strips(x, y)];
    }
    return true;
}

// ---- Objects ----

typedef struct stamp {
    trw_terrain_piece piece;
    const uint8_t *palette;
} stamp;

typedef TRW_LIST(stamp) stamp_list;

trw_terrain_piece trw_place_object(const trw_object_table *table, size_t index,
                                   const trw_level_object *object)
{
    bool is_water = table->right != NULL;
    bool is_in_front = is_water && trw_table_item(table->layers, index) != 0;
    trw_terrain_piece piece = {
        .flags = is_in_front ? 0 : TRW_PIECE_IS_MASKED | TRW_PIECE_IS_BEHIND,
        .left = (int64_t)trw_table_item(table->x, index) - (is_water ? 0 : object->anchor_x),
        .top = (int64_t)trw_table_item(table->y, index) - object->anchor_y,
        .scale_x = TRW_ONE_TEXEL,
        .scale_y = TRW_ONE_TEXEL,
        .texture = object->frames[object->still_frame].texels,
    };
    piece.right = is_water ? trw_table_item(table->right, index) : piece.left + object->width - 1;
    piece.bottom = piece.top + object->height - 1;
    return piece;
}

// Those behind the terrain come last first, since each is drawn behind all that is there already.
static void add_stamps(trw_task *task, const trw_file *file, trw_object_kind kind,
                       stamp_list *behind, stamp_list *in_front)
{
    const trw_object_table *table = &((const trw_level *)file->state)->objects[kind];
    const trw_level_object *objects[TRW_MAX_SLOTS];
    bool was_sought[TRW_MAX_SLOTS] = {0};
    for (size_t i = table->count; i-- > 0 && trw_ok(task);) {
        uint32_t slot = (uint32_t)trw_table_item(table->slots, i);
        if (slot >= table->slot_count) {
            trw_set_failure(task, TROWEL_BROKEN,
                            "%s %zu is left out: slot %" PRIu32 " is past the table's %" PRIu32,
                            trw_object_kind_names[kind], i, slot, table->slot_count);
            trw_report_and_continue(task);
            continue;
        }
        if (!was_sought[slot])
            objects[slot] = trw_find_object(task, file->node, kind,
                                            (uint32_t)trw_table_item(table->links, slot));
        was_sought[slot] = true;
        if (objects[slot]) {
            stamp placed = {trw_place_object(table, i, objects[slot]),
                            trw_slot_palette(table, slot)};
            stamp_list *list = placed.piece.flags ? behind : in_front;
            trw_append(task, list, placed);
        }
    }
}

// In the order in which to draw them, which gives the stacking of the editor's own export.
static stamp_list list_stamps(trw_task *task, const trw_file *file)
{
    static const trw_object_kind front_to_back[] = {TRW_OBJECT_UNINTERACTIVE, TRW_OBJECT_HAZARD,
                                                    TRW_OBJECT_TRAP,          TRW_OBJECT_EXIT,
                                                    TRW_OBJECT_ENTRANCE,      TRW_OBJECT_WATER};
    stamp_list stamps = {0};
    stamp_list in_front = {0};
    for (size_t i = 0; i < TRW_COUNT(front_to_back); i++)
        add_stamps(task, file, front_to_back[i], &stamps, &in_front);
    for (size_t i = in_front.count; i-- > 0;)
        trw_append(task, &stamps, in_front.items[i]);
    return stamps;
}

static trw_color color_of(const stamp *object, size_t value)
{
    return trw_color_from_555(trw_le16(object->palette + value * sizeof(uint16_t)));
}

// An index that has this colour already, or else a free one, which takes it. 0 if there is neither.
static uint8_t find_index(trw_color *palette, bool is_taken[TRW_MAX_COLORS], trw_color color)
{
    size_t spare = 0;
    for (size_t i = 1; i < TRW_MAX_COLORS; i++) {
        if (memcmp(&palette[i], &color, sizeof color) == 0) {
            is_taken[i] = true;
            return (uint8_t)i;
        }
        spare = is_taken[i] ? spare : i;
    }
    if (spare) {
        palette[spare] = color;
        is_taken[spare] = true;
    }
    return (uint8_t)spare;
}

typedef uint8_t stamp_map[TRW_MAX_COLORS];

// Fits the objects' colours into the entries that the terrain leaves free, if there are enough.
static bool share_palette(trw_picture *terrain, const stamp_list *stamps, stamp_map *maps)
{
    bool is_taken[TRW_MAX_COLORS] = {0};
    for (size_t i = 0; i < trw_pixel_count(terrain); i += sizeof(uint64_t)) {
        for (uint64_t eight = trw_le64(terrain->indices + i); eight; eight >>= 8) // most are empty
            is_taken[eight & 0xFF] = true;
    }
    for (size_t i = 0; i < stamps->count; i++) {
        for (size_t value = 1; value < TRW_OBJECT_COLORS; value++) {
            maps[i][value] =
                find_index(terrain->palettes, is_taken, color_of(&stamps->items[i], value));
            if (!maps[i][value])
                return false;
        }
    }
    return true;
}

// Draws each object by itself on `sheet`, and takes its colours from there.
static bool draw_in_direct_color(trw_task *task, trw_picture *sheet, const stamp_list *stamps,
                                 trw_picture *picture)
{
    static const stamp_map same = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    if (!trw_picture_make_direct(task, picture, sheet->width, sheet->height))
        return false;
    size_t count = trw_pixel_count(sheet);
    for (size_t i = 0; i < count; i++)
        picture->colors[i] = sheet->palettes[sheet->indices[i]];
    for (size_t s = 0; s < stamps->count; s++) {
        stamp object = stamps->items[s];
        object.piece.map = same;
        memset(sheet->indices, 0, count);
        trw_draw_piece(sheet, &object.piece);
        for (size_t i = 0; i < count; i++) {
            if (sheet->indices[i] && !(object.piece.flags && picture->colors[i].alpha))
                picture->colors[i] = color_of(&object, sheet->indices[i]);
        }
    }
    return true;
}

bool trw_draw_level(trw_task *task, const trw_file *file, trw_picture *picture)
{
    stamp_list stamps = list_stamps(task, file);
    stamp_map *maps = trw_new(task, stamp_map, stamps.count);
    trw_picture terrain;
    if (!maps || !trw_draw_terrain(task, file->state, &terrain))
        return false;
    if (!share_palette(&terrain, &stamps, maps))
        return draw_in_direct_color(task, &terrain, &stamps, picture);
    for (size_t i = 0; i < stamps.count; i++) {
        stamps.items[i].piece.map = maps[i];
        trw_draw_piece(&terrain, &stamps.items[i].piece);
    }
    *picture = terrain;
    return true;
}
