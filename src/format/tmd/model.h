// A TMD as a model: a mesh for each object's polygons, and another for its lines and sprites.

#ifndef TRW_FORMAT_TMD_MODEL_H
#define TRW_FORMAT_TMD_MODEL_H

#include "format/tmd/layout.h"
#include "format/tmd/textures.h"

// Where the model shows a packet.
typedef struct trw_tmd_shown {
    uint32_t mesh; // or TRW_NONE
    uint32_t primitive;
    uint32_t vertices[TRW_TMD_CORNERS]; // a sprite has four
} trw_tmd_shown;

typedef struct trw_tmd_part {
    trw_tmd_contents contents;
    trw_tmd_shown *shown; // for each packet
    uint32_t polygons;    // its meshes
    uint32_t others;      // or TRW_NONE
} trw_tmd_part;

typedef struct trw_tmd_material {
    trw_tmd_packet pattern; // the first that has it
    trw_tmd_binding binding;
} trw_tmd_material;

// The model's `origin`.
typedef struct trw_tmd_origin {
    trw_tmd_part *parts; // for each object
    TRW_LIST(trw_tmd_material) materials;
} trw_tmd_origin;

// The colour of an unlit, textured polygon multiplies its texels, and this is 1.
enum { TRW_TMD_NEUTRAL = 128 };

bool trw_tmd_make_model(trw_task *task, const trw_file *file, const trw_tmd *tmd, trw_model *model);

#endif
