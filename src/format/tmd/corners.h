// The corners of a TMD's packet, from those of an edited primitive.

#ifndef TRW_FORMAT_TMD_CORNERS_H
#define TRW_FORMAT_TMD_CORNERS_H

#include "format/tmd/model.h"

// A packet whose corners still have values in place of their vertex and normal numbers.
typedef struct trw_tmd_wanted {
    trw_tmd_packet packet;
    trw_tmd_vector positions[TRW_TMD_CORNERS], normals[TRW_TMD_CORNERS];
    bool has_new_normals;
} trw_tmd_wanted;

typedef struct trw_tmd_corners {
    const trw_primitive *fitted;
    const trw_primitive *old; // NULL for a new packet
    const uint32_t *vertices; // of both
    trw_tmd_binding binding;
    bool has_edited_normals; // and not only such as follow from moved vertices
} trw_tmd_corners;

// Brings `wanted->packet` up to date. It becomes a kind with more colours or normals if it must.
// Refuses what no packet can hold.
bool trw_tmd_take_corners(trw_task *task, const trw_tmd_corners *from, trw_tmd_wanted *wanted);

#endif
