// Some games stretch each axis of a mesh over the whole 16-bit range.

#ifndef TRW_SCAN_MESH_PROPORTIONS_H
#define TRW_SCAN_MESH_PROPORTIONS_H

#include "asset/model.h"

// Gives the scale that undoes this, as far as the normals tell, and makes the normals suit the
// stored positions.
trw_vec3 trw_restore_proportions(trw_mesh *mesh);

#endif
