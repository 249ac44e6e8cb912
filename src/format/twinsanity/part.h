// Crash Twinsanity: the vertices and triangles of one material, on either console.

#ifndef TRW_FORMAT_TWINSANITY_PART_H
#define TRW_FORMAT_TWINSANITY_PART_H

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

// Whether two corners of a triangle are in one place.
static inline bool trw_twin_is_sliver(const trw_twin_vertex *a, const trw_twin_vertex *b,
                                      const trw_twin_vertex *c)
{
    const uint8_t *at[] = {(const uint8_t *)a, (const uint8_t *)b, (const uint8_t *)c};
    size_t size = sizeof a->position;
    return !memcmp(at[0], at[1], size) || !memcmp(at[1], at[2], size) ||
           !memcmp(at[0], at[2], size);
}

// Appends `count` cleared vertices, with their offsets.
TRW_MUST_USE trw_twin_vertex *trw_twin_add_vertices(trw_task *task, trw_twin_part *part,
                                                    size_t count, uint32_t shape_count);
// Takes corners that the last call made room for. A triangle with two in one place is dropped.
static inline void trw_twin_add_triangle(trw_twin_part *part, size_t a, size_t b, size_t c)
{
    const trw_twin_vertex *all = part->vertices.items;
    if (trw_twin_is_sliver(&all[a], &all[b], &all[c]))
        return;
    uint32_t *corners = part->corners.items + part->corners.count;
    corners[0] = (uint32_t)a;
    corners[1] = (uint32_t)b;
    corners[2] = (uint32_t)c;
    part->corners.count += 3;
}

// Whether a part of the PlayStation 2's starts here.
bool trw_twin_is_packet_part(const trw_reader *reader, trw_twin_kind kind);

#endif
