// Crash Twinsanity: models, skins and blend skins, on either console, as lists of parts.

#ifndef TRW_FORMAT_TWINSANITY_GEOMETRY_H
#define TRW_FORMAT_TWINSANITY_GEOMETRY_H

#include "format/twinsanity/part.h"

// A skin's numbers are (value + row) * scale: first those with its position, then those with its
// UV.
typedef struct trw_twin_grid {
    float scales[2];
    int32_t rows[2][4];
} trw_twin_grid;

typedef struct trw_twin_geometry {
    trw_twin_kind kind;
    bool is_xbox;         // on the way in, a guess for items that are too empty to tell
    bool pads_with_words; // as NTSC files do
    uint32_t shape_count;
    trw_twin_grid grid; // of the first batch
    TRW_LIST(trw_twin_part) parts;
} trw_twin_geometry;

// Reads an item of `geometry->kind`.
TRW_MUST_USE bool trw_twin_read_geometry(trw_reader *reader, trw_twin_geometry *geometry);

// Or one part at a time: this gives their number, and the next reuses the memory of `part`.
uint32_t trw_twin_read_geometry_header(trw_reader *reader, trw_twin_geometry *geometry);
TRW_MUST_USE bool trw_twin_read_part(trw_reader *reader, trw_twin_geometry *geometry,
                                     uint32_t index, trw_twin_part *part);

// A part with each vertex once, in `task`. It has no material yet.
TRW_MUST_USE bool trw_twin_weld(trw_task *task, const trw_twin_geometry *geometry,
                                const trw_twin_part *part, trw_primitive *primitive);

// Makes the corners name the first of each set of vertices that look alike.
TRW_MUST_USE bool trw_twin_join_alike(trw_task *task, const trw_twin_geometry *geometry,
                                      trw_twin_part *part);

typedef struct trw_twin_extent {
    trw_vec3 low, high;
} trw_twin_extent;

#define TRW_TWIN_NO_EXTENT                                                                         \
    ((trw_twin_extent){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

void trw_twin_extend(trw_twin_extent *extent, trw_vec3 point);
// The origin, if it has no vertices.
trw_twin_extent trw_twin_extent_of(const trw_twin_geometry *geometry);

// ---- For the two consoles' readers ----

bool trw_twin_read_packet(trw_reader *packet, trw_twin_geometry *geometry, trw_twin_part *part);
bool trw_twin_is_xbox_part(const trw_reader *reader, const trw_twin_geometry *geometry);
bool trw_twin_read_xbox_part(trw_reader *reader, const trw_twin_geometry *geometry,
                             trw_twin_part *part);

#endif
