// Some games stretch each axis of a model, which may be several meshes, over the whole 16-bit
// range.

#ifndef TRW_SCAN_MESH_PROPORTIONS_H
#define TRW_SCAN_MESH_PROPORTIONS_H

#include "asset/model.h"

enum { TRW_ALL_ENDS = 0x3F };

// A bit for each end of each axis that the mesh reaches, and more bits if it has no normals or goes
// past them.
unsigned trw_ends_reached(const trw_mesh *mesh);

// Gives the scale that undoes this, as far as the normals tell, and makes the normals suit the
// stored positions.
trw_vec3 trw_restore_proportions(trw_mesh *meshes, size_t count);

#endif
