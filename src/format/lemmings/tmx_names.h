// What the things in a level's Tiled map are called, in both directions.

#ifndef TRW_FORMAT_LEMMINGS_TMX_NAMES_H
#define TRW_FORMAT_LEMMINGS_TMX_NAMES_H

#include "exchange/tmx_in.h"
#include "format/lemmings/level_layout.h"

// A property of the map, which is a field of the level's header.
typedef struct trw_level_setting {
    const char *name;
    uint32_t offset;
    uint32_t size;
    bool is_text;
    int32_t least, most; // of a number, or of a text's length
} trw_level_setting;

enum { TRW_SETTING_COUNT = 19 };
extern const trw_level_setting trw_level_settings[TRW_SETTING_COUNT];
// As the map shows it.
const char *trw_setting_value(trw_task *task, const trw_level_setting *setting,
                              const uint8_t *header);

// "archive/texture16_012", "level/texture256_000" or "solid".
const char *trw_name_texture(trw_task *task, const trw_level_piece *piece);
bool trw_parse_texture(const char *name, trw_level_piece *piece);

// "trap_3" or "custom/trap_3".
const char *trw_name_graphic(trw_task *task, trw_object_kind kind, uint32_t link);
bool trw_parse_graphic(const char *name, trw_object_kind kind, uint32_t *link);

// "0-2 9 4-15": a level colour for each texel value. Those that the text leaves out at its end
// stay.
const char *trw_name_color_map(trw_task *task, const uint8_t *map, size_t count);
bool trw_parse_color_map(const char *text, uint8_t *map, size_t count);

// The property that says which picture an object shows. It is on the object and on its tile, and
// either may have been changed; the object's name tells which was not. NULL if there is none.
const char *trw_shown_picture(trw_task *task, const trw_tmx_object *object, const char *property);

#endif
