// The search for readings guesses the unit of UVs without knowing their pictures. Once those are
// known, UVs that count texels show themselves, and so does a unit that is far off.

#ifndef TRW_SCAN_MESH_BINDING_UV_SCALE_H
#define TRW_SCAN_MESH_BINDING_UV_SCALE_H

#include "scan/mesh/binding/choice.h"

// What the UVs of each choice are to be multiplied by. NULL on failure.
trw_vec2 *trw_choose_uv_scales(trw_task *task, const trw_choices *choices);

#endif
