#include <inttypes.h>

#include "format/lemmings/level_layout.h"

enum { VERSION = 7, FEW_OBJECTS = 16, MANY_OBJECTS = 64, TRAP_SLOTS = 16, HAZARD_SLOTS = 8 };
enum { MIN_TEXTURE_SIZE = 13, MIN_PIECE_SIZE = 28 };

const char *const trw_skill_names[TRW_SKILL_COUNT] = {
    "climbers", "floaters", "exploders", "blockers", "builders", "bashers", "miners", "diggers"};

static bool read_heading(trw_reader *reader, trw_level *level)
{
    trw_read_u32(reader, "file size");
    uint32_t version = trw_read_u32(reader, "version");
    if (trw_reader_ok(reader) && version != VERSION)
        return trw_fail(reader->task, TROWEL_UNSUPPORTED,
                        "this is a version %" PRIu32 " level, and Trowel reads only version 7",
                        version);
    trw_read_magic(reader, "meow!v5", 8);
    level->thumbnail = trw_read_array(reader, TRW_THUMBNAIL_SIZE, 1, "thumbnail");
    level->name = trw_read_text(reader, 32, "name");
    level->description = trw_read_text(reader, 64, "description");
    level->lemmings = trw_read_u32(reader, "lemmings");
    level->to_save = trw_read_u32(reader, "lemmings to save");
    level->release_rate = trw_read_u32(reader, "release rate");
    level->minutes = trw_read_u32(reader, "minutes");
    level->rating = trw_read_text(reader, 16, "rating");
    trw_read_s32(reader, "view x");
    trw_read_s32(reader, "view y");
    for (size_t i = 0; i < TRW_SKILL_COUNT; i++)
        level->skills[i] = trw_read_u8(reader, trw_skill_names[i]);
    level->embedded.palette = trw_read_array(reader, TRW_MAX_COLORS, sizeof(uint16_t), "palette");
    return trw_reader_ok(reader);
}

// ---- Tables. Each has room for a fixed number of items, of which only the first count. ----

static const char *field(trw_reader *reader, const char *table, const char *name)
{
    return trw_format_text(reader->task, "%s %s", table, name);
}

static const uint8_t *read_column(trw_reader *reader, const char *table, const char *name,
                                  size_t room)
{
    return trw_read_array(reader, room, sizeof(int32_t), field(reader, table, name));
}

static uint32_t read_table_count(trw_reader *reader, const char *table, uint32_t room)
{
    uint32_t count = trw_read_u32(reader, field(reader, table, "count"));
    trw_require(reader, count <= room, "%" PRIu32 " is more than the table's %" PRIu32, count,
                room);
    return count;
}

static void read_slot_palettes(trw_reader *reader, const char *name, trw_object_table *table)
{
    table->palettes = trw_read_array(reader, table->slot_count * TRW_OBJECT_COLORS,
                                     sizeof(uint16_t), field(reader, name, "palettes"));
}

static void read_objects(trw_reader *reader, trw_level *level, trw_object_kind kind,
                         uint32_t slot_count)
{
    const char *name = trw_object_kind_names[kind];
    trw_object_table *table = &level->objects[kind];
    uint32_t room = table->room = slot_count > 1 ? MANY_OBJECTS : FEW_OBJECTS;
    table->count = read_table_count(reader, name, room);
    table->slot_count = slot_count;
    table->links = read_column(reader, name, "links", slot_count);
    if (kind != TRW_OBJECT_TRAP)
        read_slot_palettes(reader, name, table);
    if (slot_count > 1)
        table->slots = read_column(reader, name, "slots", room);
    table->x = read_column(reader, name, "x", room);
    if (kind == TRW_OBJECT_WATER)
        table->right = read_column(reader, name, "right ends", room);
    table->y = read_column(reader, name, "y", room);
    if (kind == TRW_OBJECT_ENTRANCE)
        table->facings = read_column(reader, name, "facings", room);
    else if (kind != TRW_OBJECT_EXIT)
        table->layers = read_column(reader, name, "layers", room);
    if (kind == TRW_OBJECT_TRAP)
        read_slot_palettes(reader, name, table);
}

static void read_corners(trw_reader *reader, const char *name, trw_area_table *areas)
{
    areas->left = read_column(reader, name, "x1", TRW_MAX_AREAS);
    areas->top = read_column(reader, name, "y1", TRW_MAX_AREAS);
    areas->right = read_column(reader, name, "x2", TRW_MAX_AREAS);
    areas->bottom = read_column(reader, name, "y2", TRW_MAX_AREAS);
}

static void read_tables(trw_reader *reader, trw_level *level)
{
    read_objects(reader, level, TRW_OBJECT_ENTRANCE, 1);
    read_objects(reader, level, TRW_OBJECT_EXIT, 1);
    read_objects(reader, level, TRW_OBJECT_TRAP, TRAP_SLOTS);
    read_objects(reader, level, TRW_OBJECT_HAZARD, HAZARD_SLOTS);
    read_objects(reader, level, TRW_OBJECT_UNINTERACTIVE, TRW_MAX_SLOTS);
    read_objects(reader, level, TRW_OBJECT_WATER, 1);

    // The steel is not drawn, so a wrong count there spoils nothing.
    uint32_t steel_count = trw_read_u32(reader, "steel count");
    level->steel.count = TRW_MIN(steel_count, TRW_MAX_AREAS);
    read_corners(reader, "steel", &level->steel);
    level->one_way.count = read_table_count(reader, "one-way", TRW_MAX_AREAS);
    read_corners(reader, "one-way", &level->one_way);
    level->one_way.directions = read_column(reader, "one-way", "directions", TRW_MAX_AREAS);
}

// ---- Terrain ----

static void read_piece(trw_reader *reader, trw_level_piece *out)
{
    static const uint8_t one_texel[1];
    trw_terrain_piece *piece = &out->piece;
    uint32_t type = trw_read_u32(reader, "type");
    trw_require(reader, type <= TRW_TYPE_SOLID, "no piece has type %" PRIu32, type);
    piece->flags = trw_read_u32(reader, "flags");
    piece->left = trw_read_s32(reader, "x1");
    piece->top = trw_read_s32(reader, "y1");
    piece->right = trw_read_s32(reader, "x2");
    piece->bottom = trw_read_s32(reader, "y2");
    out->is_solid = type == TRW_TYPE_SOLID;
    if (out->is_solid) {
        // The low byte of its colour is a map for a texture of one texel.
        piece->map = trw_read_array(reader, 1, sizeof(uint32_t), "colour");
        piece->texture = (trw_texels){one_texel, .width = 1, .height = 1};
        return;
    }
    piece->origin_x = trw_read_s32(reader, "TOX");
    piece->origin_y = trw_read_s32(reader, "TOY");
    piece->scale_x = trw_read_s32(reader, "TSX");
    piece->scale_y = trw_read_s32(reader, "TSY");
    out->texture = trw_read_u32(reader, "texture");
    piece->texture.has_nibbles = type == TRW_TYPE_16_COLORS;
    piece->map =
        trw_read_array(reader, type == TRW_TYPE_16_COLORS ? 16 : TRW_MAX_COLORS, 1, "colour map");
}

static bool read_terrain(trw_reader *reader, trw_file *file, trw_level *level)
{
    trw_lemmings_textures *embedded = &level->embedded;
    level->archive_name = trw_read_text(reader, 32, "archive");
    level->arrow_color = (uint8_t)trw_read_u32(reader, "arrow colour");
    embedded->count_16 = trw_read_count(reader, MIN_TEXTURE_SIZE, "16-colour textures");
    embedded->count_256 = trw_read_count(reader, MIN_TEXTURE_SIZE, "256-colour textures");
    level->piece_count = trw_read_count(reader, MIN_PIECE_SIZE, "pieces");

    size_t texture_count = (size_t)embedded->count_16 + embedded->count_256;
    embedded->records = trw_new(reader->task, trw_texture_record, texture_count);
    level->pieces = trw_new(reader->task, trw_level_piece, level->piece_count);
    for (size_t i = 0; i < texture_count && trw_reader_ok(reader); i++) {
        trw_reader_label(reader, "texture", i);
        trw_read_texture(reader, file, embedded, i, false);
    }
    level->pieces_at = embedded->end = trw_reader_offset(reader);
    for (size_t i = 0; i < level->piece_count && trw_reader_ok(reader); i++) {
        trw_reader_label(reader, "piece", i);
        read_piece(reader, &level->pieces[i]);
    }
    level->pieces_end = trw_reader_offset(reader);
    return trw_reader_ok(reader);
}

bool trw_read_level(trw_task *task, trw_file *file, trw_level *level)
{
    trw_reader reader = trw_reader_load_all(task, file->source);
    level->bytes = reader.data;
    if (!read_heading(&reader, level))
        return false;
    read_tables(&reader, level);
    return read_terrain(&reader, file, level);
}
