// Statistics of a field's numbers, from which the search tells positions, normals, colours and UVs.

#ifndef TRW_SCAN_MESH_SEARCH_PROFILE_H
#define TRW_SCAN_MESH_SEARCH_PROFILE_H

#include "scan/mesh/search/sample.h"

// What the numbers of a field are like, over the sample.
typedef struct trw_profile {
    float least[TRW_LANES];
    float most[TRW_LANES];
    float mean[TRW_LANES];
    float change[TRW_LANES]; // the share of records that differ from the one before
    float plausible_share;
    float unit_share;        // of vectors that are not zero, those as long as a normal
    float same_length_share; // and those as long as the first, whatever that is
    float weight_share;      // of records, those that sum to 1
} trw_profile;

trw_profile trw_profile_of(trw_sample *sample, const trw_field *field);

#endif
