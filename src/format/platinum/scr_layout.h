// SCR scenery: WMB4 models, each with its place in a room.

#ifndef TRW_FORMAT_PLATINUM_SCR_LAYOUT_H
#define TRW_FORMAT_PLATINUM_SCR_LAYOUT_H

#include "format/platinum/scene.h"

enum { TRW_SCR_ENTRY_SIZE = 140, TRW_SCR_HEADER_SIZE = 12, TRW_SCR_NAME_SIZE = 64 };

typedef struct trw_scr_model {
    const char *name;
    uint32_t entry_at;
    uint32_t offset;
    uint64_t size; // up to whatever comes next, so with its padding
    size_t first;  // of the models with this offset
    trw_transform transform;
    trw_vec3 angles; // its rotation, as stored
} trw_scr_model;

// The state of an open file. Model number i is also entry number i, and the scene comes last.
typedef struct trw_scr {
    bool big_endian;
    uint32_t table_at;
    TRW_LIST(trw_scr_model) models;
} trw_scr;

#endif
