// Crash Twinsanity: fills a part with vertices and triangles.

#ifndef TRW_FORMAT_TWINSANITY_PART_H
#define TRW_FORMAT_TWINSANITY_PART_H

#include "format/twinsanity/geometry.h"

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
