// How well a picture fits a chain's UVs. Its edges lie on the outlines of the map's islands, and it
// has one colour on both sides of a seam.

#ifndef TRW_SCAN_MESH_BINDING_FIT_H
#define TRW_SCAN_MESH_BINDING_FIT_H

#include "scan/mesh/binding/banks.h"

// All zeros, but for the task, is a new one.
typedef struct trw_fit_judge {
    trw_task *task;
    TRW_LIST(trw_picture) pictures;
    trw_map by_node;
    TRW_LIST(float) fits;
    trw_map by_pair;
    uint64_t pixel_count;
} trw_fit_judge;

// Against the same picture moved aside, in standard deviations: chance gives about 0, give or take
// 1. It is 0 too if it cannot be told.
float trw_fit_of(trw_fit_judge *judge, trw_mapped_chain *chain, const trw_slot *slot);

#endif
