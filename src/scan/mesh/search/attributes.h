// Finds the normals, colours and UVs among the numbers that a reading has left over.

#ifndef TRW_SCAN_MESH_SEARCH_ATTRIBUTES_H
#define TRW_SCAN_MESH_SEARCH_ATTRIBUTES_H

#include "scan/mesh/search/sample.h"

// Three cells whose vectors are as long as normals, or no field. The sample's vertices must be
// read.
trw_field trw_find_unit_vectors(trw_sample *sample);
void trw_find_attributes(trw_sample *sample, trw_reading *reading);

#endif
