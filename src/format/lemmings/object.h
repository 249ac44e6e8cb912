// Lemmings DS graphical object (.lgo): the frames of an exit, an entrance, a trap or the like.

#ifndef TRW_FORMAT_LEMMINGS_OBJECT_H
#define TRW_FORMAT_LEMMINGS_OBJECT_H

#include "format/lemmings/texture.h"

enum { TRW_OBJECT_COLORS = 16 };

typedef enum trw_object_kind {
    TRW_OBJECT_EXIT,
    TRW_OBJECT_ENTRANCE,
    TRW_OBJECT_TRAP,
    TRW_OBJECT_HAZARD,
    TRW_OBJECT_UNINTERACTIVE,
    TRW_OBJECT_WATER,
    TRW_OBJECT_KINDS,
} trw_object_kind;

// As they are spelt in file names.
extern const char *const trw_object_kind_names[TRW_OBJECT_KINDS];

// The state of an open file.
typedef struct trw_level_object {
    uint32_t kind;
    uint32_t width;
    uint32_t height;
    uint32_t frame_count;
    uint32_t still_frame;
    int32_t anchor_x;
    int32_t anchor_y;
    const char *name;
    const uint8_t *palette;
    trw_texture_record *frames;
} trw_level_object;

extern const trw_format trw_format_lemmings_object;

#endif
