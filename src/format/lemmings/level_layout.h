// Lemmings DS level (.lds), version 7: pieces of terrain, and objects that stand in it.

#ifndef TRW_FORMAT_LEMMINGS_LEVEL_LAYOUT_H
#define TRW_FORMAT_LEMMINGS_LEVEL_LAYOUT_H

#include "format/lemmings/object.h"

enum { TRW_LEVEL_WIDTH = 1600, TRW_LEVEL_HEIGHT = 168 };
enum { TRW_THUMBNAIL_AT = 0x10, TRW_THUMBNAIL_WIDTH = 240, TRW_THUMBNAIL_HEIGHT = 32 };
enum { TRW_THUMBNAIL_SIZE = TRW_THUMBNAIL_WIDTH * TRW_THUMBNAIL_HEIGHT };
enum {
    TRW_TEXTURE_COUNTS_AT = 0x3F98,
    TRW_PIECE_COUNT_AT = 0x3FA0,
    TRW_LEVEL_HEADER_SIZE = 0x3FA4
};
enum { TRW_TYPE_16_COLORS, TRW_TYPE_256_COLORS, TRW_TYPE_SOLID }; // of a piece
enum { TRW_SKILL_COUNT = 8, TRW_MAX_SLOTS = 26, TRW_MAX_AREAS = 64 };

// In a piece's texture number, "embedded"; in an object's link, "in the level set's own folder".
#define TRW_IS_OWN 0x80000000U

// Parallel arrays of 32-bit values, as they lie in the file. Those that a kind lacks are NULL.
typedef struct trw_object_table {
    uint32_t count;
    uint32_t room;
    uint32_t slot_count;
    const uint8_t *links;    // for each slot, which file
    const uint8_t *palettes; // and 16 colour words
    const uint8_t *slots;    // for each object
    const uint8_t *x, *right, *y, *layers, *facings;
} trw_object_table;

typedef struct trw_area_table {
    uint32_t count;
    const uint8_t *left, *top, *right, *bottom, *directions;
} trw_area_table;

static inline int32_t trw_table_item(const uint8_t *values, size_t index)
{
    return values ? (int32_t)trw_le32(values + index * sizeof(int32_t)) : 0;
}

static inline const uint8_t *trw_slot_palette(const trw_object_table *table, size_t slot)
{
    return table->palettes + slot * TRW_OBJECT_COLORS * sizeof(uint16_t);
}

typedef struct trw_level_piece {
    trw_terrain_piece piece; // it is left out while its texture's `data` is NULL
    uint32_t texture;        // the number, unless the piece is solid
    bool is_solid;
} trw_level_piece;

static inline size_t trw_color_map_size(const trw_level_piece *piece)
{
    return piece->is_solid ? 1 : piece->piece.texture.has_nibbles ? 16 : TRW_MAX_COLORS;
}

typedef struct trw_level {
    const uint8_t *bytes; // all of the file, into which the tables point
    const uint8_t *thumbnail;
    const char *name, *description, *rating;
    uint32_t lemmings, to_save, release_rate, minutes;
    uint8_t skills[TRW_SKILL_COUNT];
    trw_object_table objects[TRW_OBJECT_KINDS];
    trw_area_table steel, one_way;
    uint8_t arrow_color;
    const char *archive_name;
    trw_lemmings_textures embedded; // with the level's palette
    trw_level_piece *pieces;
    size_t piece_count;
    uint64_t pieces_at, pieces_end;
    const trw_lemmings_textures *archive; // or NULL
    bool lacks_archive;                   // and some piece needs it
} trw_level;

extern const char *const trw_skill_names[TRW_SKILL_COUNT];

// Lists the embedded textures in `file` too.
TRW_MUST_USE bool trw_read_level(trw_task *task, trw_file *file, trw_level *level);

#endif
