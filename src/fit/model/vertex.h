// Tells what the user did to a vertex from what an editor's rounding did.

#ifndef TRW_FIT_MODEL_VERTEX_H
#define TRW_FIT_MODEL_VERTEX_H

#include "fit/model/flat_mesh.h"

typedef struct trw_tolerance {
    float position;
    uint32_t morph_count;
    bool keeps_alpha; // the editor has dropped that of the vertex colours
    trw_steps steps;
} trw_tolerance;

// Gives `vertex` the old value of whatever it lacks or has nearly the same, except for a lacking
// normal and the tangent. Returns the rest as TRW_NEW_ flags, of what the old one has.
unsigned trw_diff_vertex(trw_flat_vertex *vertex, const trw_flat_vertex *old,
                         const trw_tolerance *tolerance);

#endif
