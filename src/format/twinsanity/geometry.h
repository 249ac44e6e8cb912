// Crash Twinsanity: models, skins and blend skins, on either console, as lists of parts.

#ifndef TRW_FORMAT_TWINSANITY_GEOMETRY_H
#define TRW_FORMAT_TWINSANITY_GEOMETRY_H

#include "format/twinsanity/sections.h"

enum { TRW_TWIN_INFLUENCES = 3, TRW_TWIN_PACKET_KIND = 0x6000 };

// In glTF's space. Up to `base` there is no padding, so vertices can be compared as bytes.
typedef struct trw_twin_vertex {
    trw_vec3 position;
    trw_vec3 normal;
    trw_vec2 uv;
    trw_color color; // as shown: sRGB, with the added light
    uint8_t joints[TRW_TWIN_INFLUENCES + 1];
    float weights[TRW_TWIN_INFLUENCES];

    // What a PlayStation 2 packet has besides
    trw_color base, light; // as stored
    float q;
    bool starts_batch;
    bool is_silent; // it completes no triangle
} trw_twin_vertex;

// Triangles with one material, their vertices repeated as in the file.
typedef struct trw_twin_part {
    uint32_t material; // a skin's; a model's come from the mesh that uses it
    bool has_normals;
    bool has_light;
    TRW_LIST(trw_twin_vertex) vertices;
    TRW_LIST(uint32_t) corners; // three a triangle, counter-clockwise
    TRW_LIST(trw_vec3) offsets; // for each vertex, one for each shape
    trw_vec3 factor;            // the size of a step in those
    trw_bytes extra;            // after a model's packet
    trw_bytes stored;           // all of it
} trw_twin_part;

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

// Whether two corners of a triangle are in one place.
static inline bool trw_twin_is_sliver(const trw_twin_vertex *a, const trw_twin_vertex *b,
                                      const trw_twin_vertex *c)
{
    const uint8_t *at[] = {(const uint8_t *)a, (const uint8_t *)b, (const uint8_t *)c};
    size_t size = sizeof a->position;
    return !memcmp(at[0], at[1], size) || !memcmp(at[1], at[2], size) ||
           !memcmp(at[0], at[2], size);
}

// ---- For the two consoles' readers ----

bool trw_twin_read_packet(trw_reader *packet, trw_twin_geometry *geometry, trw_twin_part *part);
bool trw_twin_is_xbox_part(const trw_reader *reader, const trw_twin_geometry *geometry);
bool trw_twin_read_xbox_part(trw_reader *reader, const trw_twin_geometry *geometry,
                             trw_twin_part *part);

#endif
