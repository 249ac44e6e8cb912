// DDS files, console images, and the texture sets that hold them.

#ifndef SAMPLES_PLATINUM_TEXTURE_H
#define SAMPLES_PLATINUM_TEXTURE_H

#include "asset/picture.h"
#include "samples.h"

// `u` and `v` run from 0 to 1, from the top left.
typedef trw_color (*painter)(float u, float v);

typedef enum pixel_kind { DXT1, DXT3, DXT5, ARGB, RGB565, ALPHA8 } pixel_kind;
typedef enum platform { PC, PC_DX10, PS3, XBOX } platform;

typedef struct texture_design {
    uint32_t id;
    painter paint;
    uint32_t side; // on Xbox 360 at most 32 units, which is one tile
    pixel_kind kind;
    uint32_t level_count;
    bool is_cube;
} texture_design;

// A DDS, a GTF, or a bare tile.
trw_bytes make_image(trw_task *task, const texture_design *design, platform system);

// A WTA and its WTP; or, if `wtp` is NULL, a WTB.
trw_bytes make_texture_set(trw_task *task, const texture_design *designs, size_t count,
                           platform system, trw_bytes *wtp);

#endif
