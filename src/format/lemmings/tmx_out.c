// Tiled can only lay pictures over each other, so the map shows the game's other ways of drawing by
// two means. Pieces that go behind lie in a layer of their own, last first. And the picture of a
// piece that erases or paints on is what the level has there in the end.

#include "base/map.h"
#include "base/text.h"
#include "format/lemmings/level_drawing.h"
#include "format/lemmings/level_files.h"
#include "format/lemmings/tmx.h"
#include "format/lemmings/tmx_names.h"

// Past these, a piece is shown as a bare rectangle.
enum { MAX_TILE_SIDE = 2048, MAX_TILE_PIXELS = 4 << 20 };

enum { SHOWS_BEHIND = 1, SHOWS_IN_FRONT };

typedef struct map_maker {
    trw_task *task;
    const trw_file *file;
    const trw_level *level;
    trw_tmx_writer map;
    trw_color palette[TRW_MAX_COLORS];
    trw_picture terrain;
    trw_picture sources; // for each pixel of the terrain, which kind of piece shows there
    trw_map gids;        // by hashes of what tiles show
    uint64_t pixel_count;
} map_maker;

static const uint8_t *same_colors(uint8_t map[TRW_MAX_COLORS])
{
    for (size_t i = 0; i < TRW_MAX_COLORS; i++)
        map[i] = (uint8_t)i;
    return map;
}

static trw_tmx_box box_between(int64_t left, int64_t top, int64_t right, int64_t bottom)
{
    return (trw_tmx_box){left, top, right - left + 1, bottom - top + 1};
}

static trw_tmx_box box_of(const trw_terrain_piece *piece)
{
    return box_between(piece->left, piece->top, piece->right, piece->bottom);
}

static bool goes_behind(const trw_terrain_piece *piece)
{
    return (piece->flags & TRW_PIECE_IS_MASKED) && (piece->flags & TRW_PIECE_IS_BEHIND);
}

// ---- Tiles ----

// The piece by itself, with a palette to fill in. False if it gets no tile.
static bool draw_alone(trw_task *task, map_maker *maker, trw_terrain_piece piece,
                       trw_picture *picture)
{
    trw_tmx_box box = box_of(&piece);
    if (!piece.texture.data || box.width < 1 || box.width > MAX_TILE_SIDE || box.height < 1 ||
        box.height > MAX_TILE_SIDE ||
        maker->pixel_count + (uint64_t)(box.width * box.height) > MAX_TILE_PIXELS ||
        !trw_picture_make_indexed(task, picture, (uint64_t)box.width, (uint64_t)box.height,
                                  TRW_MAX_COLORS, 1))
        return false;
    maker->pixel_count += trw_pixel_count(picture);
    piece.flags &= TRW_PIECE_SWAPS_AXES;
    piece.right -= piece.left;
    piece.bottom -= piece.top;
    piece.left = piece.top = 0;
    trw_draw_piece(picture, &piece);
    return true;
}

// Takes the waiting properties. Tiles that are alike in those and in their picture are one.
static uint32_t add_tile(map_maker *maker, const char *type, trw_picture *picture)
{
    uint8_t highest = 0;
    for (size_t i = 0; i < trw_pixel_count(picture); i++)
        highest = TRW_MAX(highest, picture->indices[i]);
    picture->palette_size = highest + 1U;
    trw_buffer *properties = &maker->map.properties;
    uint64_t key = trw_hash_pair(trw_hash(properties->data, properties->size),
                                 trw_hash(picture->indices, trw_pixel_count(picture)));
    size_t gid = trw_map_add(maker->task, &maker->gids, trw_hash_pair(key, picture->width),
                             maker->map.tile_count + 1);
    if (gid == maker->map.tile_count + 1)
        trw_tmx_add_tile(&maker->map, type, picture);
    properties->size = 0;
    return (uint32_t)gid;
}

static bool shows_outcome(const trw_terrain_piece *piece)
{
    return !goes_behind(piece) && piece->flags & (TRW_PIECE_ERASES | TRW_PIECE_IS_MASKED);
}

// Draws the terrain and its sources, once.
static bool find_outcome(map_maker *maker)
{
    if (maker->sources.indices || !trw_draw_terrain(maker->task, maker->level, &maker->terrain) ||
        !trw_picture_make_indexed(maker->task, &maker->sources, TRW_LEVEL_WIDTH, TRW_LEVEL_HEIGHT,
                                  TRW_MAX_COLORS, 1))
        return trw_ok(maker->task);
    for (size_t p = 0; p < maker->level->piece_count; p++) {
        const trw_level_piece *each = &maker->level->pieces[p];
        trw_terrain_piece piece = each->piece;
        uint8_t map[TRW_MAX_COLORS];
        for (size_t i = 0; i < trw_color_map_size(each); i++)
            map[i] = !piece.map[i] ? 0 : goes_behind(&piece) ? SHOWS_BEHIND : SHOWS_IN_FRONT;
        piece.map = map;
        if (piece.texture.data)
            trw_draw_piece(&maker->sources, &piece);
    }
    return true;
}

// Keeps the piece's shape. A hole is black, in the lowest entry that nothing else there needs.
static void show_outcome(const map_maker *maker, const trw_terrain_piece *piece, trw_picture *tile)
{
    bool erases = piece->flags & TRW_PIECE_ERASES;
    bool is_used[TRW_MAX_COLORS] = {0};
    uint8_t black = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < trw_pixel_count(tile); i++) {
            uint64_t x = (uint64_t)piece->left + i % tile->width;
            uint64_t y = (uint64_t)piece->top + i / tile->width;
            size_t at = (size_t)(y * TRW_LEVEL_WIDTH + x);
            bool shows = x < TRW_LEVEL_WIDTH && y < TRW_LEVEL_HEIGHT && tile->indices[i] &&
                         (!erases || maker->sources.indices[at] == SHOWS_BEHIND);
            uint8_t index = shows ? maker->terrain.indices[at] : 0;
            is_used[index] = true;
            if (pass == 1 && tile->indices[i])
                tile->indices[i] = index ? index : black;
        }
        for (size_t i = TRW_MAX_COLORS - 1; erases && i > 0; i--)
            black = is_used[i] ? black : (uint8_t)i;
    }
    if (black)
        tile->palettes[black] = (trw_color){.alpha = 255};
}

// ---- Pieces ----

// A tile has every checkbox, for its objects to inherit.
static void put_flag(map_maker *maker, const char *name, bool value, bool is_tile)
{
    if (value || is_tile)
        trw_tmx_put_bool(&maker->map, name, value);
}

static void put_piece(map_maker *maker, const trw_level_piece *each, bool is_tile)
{
    trw_tmx_writer *map = &maker->map;
    const trw_terrain_piece *piece = &each->piece;
    trw_tmx_put_text(map, "texture", trw_name_texture(maker->task, each));
    if (each->is_solid) {
        trw_tmx_put_integer(map, "colour", (int32_t)trw_le32(piece->map));
    } else {
        trw_tmx_put_integer(map, "TOX", piece->origin_x);
        trw_tmx_put_integer(map, "TOY", piece->origin_y);
        trw_tmx_put_integer(map, "TSX", piece->scale_x);
        trw_tmx_put_integer(map, "TSY", piece->scale_y);
        trw_tmx_put_text(map, "colour map",
                         trw_name_color_map(maker->task, piece->map, trw_color_map_size(each)));
    }
    bool is_masked = piece->flags & TRW_PIECE_IS_MASKED;
    put_flag(maker, "erase", piece->flags & TRW_PIECE_ERASES, is_tile);
    put_flag(maker, "behind", !is_tile && goes_behind(piece), is_tile);
    put_flag(maker, "paint on", is_masked && !goes_behind(piece), is_tile);
    put_flag(maker, "swap axes", piece->flags & TRW_PIECE_SWAPS_AXES, is_tile);
    uint32_t others = piece->flags & (is_masked ? ~15U : ~11U);
    if (others && !is_tile)
        trw_tmx_put_integer(map, "other flags", (int32_t)others);
}

static uint32_t draw_tile(map_maker *maker, const trw_level_piece *each)
{
    const trw_terrain_piece *piece = &each->piece;
    trw_task scratch = trw_task_begin(maker->task);
    trw_picture tile;
    uint32_t gid = 0;
    if (draw_alone(&scratch, maker, *piece, &tile)) {
        memcpy(tile.palettes, maker->palette, sizeof maker->palette);
        if (goes_behind(piece) && piece->flags & TRW_PIECE_ERASES) // it can touch nothing
            memset(tile.indices, 0, trw_pixel_count(&tile));
        else if (shows_outcome(piece) && find_outcome(maker))
            show_outcome(maker, piece, &tile);
        put_piece(maker, each, true);
        gid = add_tile(maker, "piece", &tile);
    }
    trw_task_join(maker->task, &scratch);
    return gid;
}

// 0 if it has none. Most pieces look like an earlier one, and are not drawn again.
static uint32_t tile_for_piece(map_maker *maker, const trw_level_piece *each)
{
    const trw_terrain_piece *piece = &each->piece;
    if (shows_outcome(piece))
        return draw_tile(maker, each);
    const int64_t look[] = {each->is_solid ? -1 - (int64_t)trw_le32(piece->map) : each->texture,
                            box_of(piece).width,
                            box_of(piece).height,
                            piece->origin_x,
                            piece->origin_y,
                            piece->scale_x,
                            piece->scale_y,
                            piece->flags & (TRW_PIECE_ERASES | TRW_PIECE_SWAPS_AXES)};
    uint64_t key =
        trw_hash_pair(trw_hash(look, sizeof look), trw_hash(piece->map, trw_color_map_size(each)));
    size_t gid = trw_map_get(&maker->gids, key);
    if (gid == TRW_ABSENT)
        trw_map_set(maker->task, &maker->gids, key, gid = draw_tile(maker, each));
    return (uint32_t)gid;
}

// Each as it is, for the user to place.
static void add_textures(map_maker *maker, const trw_lemmings_textures *set, uint32_t own_bit)
{
    uint8_t map[TRW_MAX_COLORS];
    same_colors(map);
    for (size_t i = 0; set && i < (size_t)set->count_16 + set->count_256; i++) {
        trw_texels texels = set->records[i].texels;
        trw_terrain_piece piece = {.right = texels.width - 1LL,
                                   .bottom = texels.height - 1LL,
                                   .scale_x = TRW_ONE_TEXEL,
                                   .scale_y = TRW_ONE_TEXEL,
                                   texels,
                                   map};
        uint32_t number = (uint32_t)(i < set->count_16 ? i : i - set->count_16);
        tile_for_piece(maker, &(trw_level_piece){piece, .texture = number | own_bit});
    }
}

// Its id is its place in the game's order.
static void add_piece(map_maker *maker, size_t index)
{
    const trw_level_piece *piece = &maker->level->pieces[index];
    uint32_t gid = tile_for_piece(maker, piece);
    put_piece(maker, piece, false);
    trw_tmx_add_object(&maker->map, index + 1, trw_name_texture(maker->task, piece), "piece", gid,
                       box_of(&piece->piece));
}

static void add_terrain(map_maker *maker)
{
    const trw_level *level = maker->level;
    trw_tmx_put_bool(&maker->map, "last first", true);
    trw_tmx_add_layer(&maker->map, "terrain behind", "#a0a0a4");
    for (size_t i = level->piece_count; i-- > 0 && trw_ok(maker->task);) {
        if (goes_behind(&level->pieces[i].piece))
            add_piece(maker, i);
    }
    trw_tmx_add_layer(&maker->map, "terrain", "#a0a0a4");
    for (size_t i = 0; i < level->piece_count && trw_ok(maker->task); i++) {
        if (!goes_behind(&level->pieces[i].piece))
            add_piece(maker, i);
    }
}

// ---- Objects and areas ----

static void put_object(map_maker *maker, trw_object_kind kind, size_t index, const char *graphic)
{
    const trw_object_table *table = &maker->level->objects[kind];
    if (graphic)
        trw_tmx_put_text(&maker->map, "graphic", graphic);
    if (table->slots)
        trw_tmx_put_integer(&maker->map, "slot", trw_table_item(table->slots, index));
    if (table->facings)
        trw_tmx_put_text(&maker->map, "facing",
                         trw_table_item(table->facings, index) ? "right" : "left");
    if (table->layers)
        trw_tmx_put_bool(&maker->map, "in front", trw_table_item(table->layers, index) != 0);
}

static void add_object(map_maker *maker, trw_object_kind kind, size_t index)
{
    const trw_object_table *table = &maker->level->objects[kind];
    uint32_t slot = (uint32_t)trw_table_item(table->slots, index);
    bool has_slot = slot < table->slot_count;
    uint32_t link = has_slot ? (uint32_t)trw_table_item(table->links, slot) : 0;
    const char *graphic = has_slot ? trw_name_graphic(maker->task, kind, link) : NULL;
    int64_t x = trw_table_item(table->x, index);
    trw_tmx_box box = {x, trw_table_item(table->y, index),
                       table->right ? trw_table_item(table->right, index) - x + 1 : 0, 0};
    trw_task scratch = trw_task_begin(maker->task);
    const trw_level_object *object =
        has_slot ? trw_find_object(&scratch, maker->file->node, kind, link) : NULL;
    trw_terrain_piece piece =
        object ? trw_place_object(table, index, object) : (trw_terrain_piece){0};
    uint8_t map[TRW_MAX_COLORS];
    piece.map = same_colors(map);
    trw_picture tile;
    uint32_t gid = 0;
    if (draw_alone(&scratch, maker, piece, &tile)) {
        trw_set_ds_palette(&tile, trw_slot_palette(table, slot), TRW_OBJECT_COLORS);
        put_object(maker, kind, index, graphic);
        trw_tmx_put_integer(&maker->map, "anchor x", (int32_t)(box.x - piece.left));
        trw_tmx_put_integer(&maker->map, "anchor y", (int32_t)(box.y - piece.top));
        gid = add_tile(maker, trw_object_kind_names[kind], &tile);
        box = box_of(&piece);
    }
    trw_task_join(maker->task, &scratch);
    put_object(maker, kind, index, graphic);
    trw_tmx_add_object(&maker->map, 0, graphic, trw_object_kind_names[kind], gid, box);
}

static void add_objects(map_maker *maker, trw_object_kind kind)
{
    for (size_t i = 0; i < maker->level->objects[kind].count; i++)
        add_object(maker, kind, i);
}

static void add_water(map_maker *maker)
{
    trw_tmx_add_layer(&maker->map, "water", "#4080ff");
    add_objects(maker, TRW_OBJECT_WATER);
}

static void add_areas(map_maker *maker, const trw_area_table *areas, const char *type,
                      const char *color)
{
    trw_tmx_add_layer(&maker->map, type, color);
    for (size_t i = 0; i < areas->count; i++) {
        if (areas->directions)
            trw_tmx_put_text(&maker->map, "facing",
                             trw_table_item(areas->directions, i) ? "right" : "left");
        trw_tmx_add_object(
            &maker->map, 0, NULL, type, 0,
            box_between(trw_table_item(areas->left, i), trw_table_item(areas->top, i),
                        trw_table_item(areas->right, i), trw_table_item(areas->bottom, i)));
    }
}

static void put_settings(map_maker *maker)
{
    for (size_t i = 0; i < TRW_SETTING_COUNT; i++) {
        const trw_level_setting *setting = &trw_level_settings[i];
        const uint8_t *field = maker->level->bytes + setting->offset;
        if (setting->is_text)
            trw_tmx_put_text(&maker->map, setting->name,
                             trw_setting_value(maker->task, setting, maker->level->bytes));
        else
            trw_tmx_put_integer(&maker->map, setting->name,
                                setting->size == 1 ? *field : (int32_t)trw_le32(field));
    }
}

bool trw_level_to_tmx(trw_task *task, const trw_file *file, trw_bytes *tmx)
{
    static const trw_object_kind bottom_first[] = {TRW_OBJECT_ENTRANCE, TRW_OBJECT_EXIT,
                                                   TRW_OBJECT_TRAP, TRW_OBJECT_HAZARD,
                                                   TRW_OBJECT_UNINTERACTIVE};
    const trw_level *level = file->state;
    map_maker maker = {task, file, level, .map = trw_tmx_begin(task)};
    maker.map.last_id = level->piece_count;
    trw_set_ds_palette(&(trw_picture){.palettes = maker.palette, TRW_MAX_COLORS, 1},
                       level->embedded.palette, TRW_MAX_COLORS);
    add_textures(&maker, level->archive, 0);
    add_textures(&maker, &level->embedded, TRW_IS_OWN);
    maker.pixel_count = 0;

    bool has_water_in_front = trw_table_item(level->objects[TRW_OBJECT_WATER].layers, 0) != 0;
    if (!has_water_in_front)
        add_water(&maker);
    add_terrain(&maker);
    if (has_water_in_front)
        add_water(&maker);
    trw_tmx_add_layer(&maker.map, "objects", "#ff4080");
    for (size_t i = 0; i < TRW_COUNT(bottom_first); i++)
        add_objects(&maker, bottom_first[i]);
    add_areas(&maker, &level->steel, "steel", "#00c0ff");
    add_areas(&maker, &level->one_way, "one-way", "#ffe000");
    put_settings(&maker);
    return trw_tmx_finish(&maker.map, TRW_LEVEL_WIDTH, TRW_LEVEL_HEIGHT,
                          trw_printable(task, level->archive_name), tmx);
}
