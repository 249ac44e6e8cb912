// The game keeps rotations as three angles, which act in the order X, Y, Z.

#ifndef TRW_FORMAT_PLATINUM_ANGLES_H
#define TRW_FORMAT_PLATINUM_ANGLES_H

#include "asset/math.h"

// Of all the angles that give the rotation, those nearest to `near`, so that a curve has no jumps.
trw_vec3 trw_angles_near(trw_vec4 rotation, trw_vec3 near);

#endif
