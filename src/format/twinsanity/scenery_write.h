// Crash Twinsanity: moves, adds and deletes the placements in an SM2's scenery.

#ifndef TRW_FORMAT_TWINSANITY_SCENERY_WRITE_H
#define TRW_FORMAT_TWINSANITY_SCENERY_WRITE_H

#include "format/twinsanity/mesh_write.h"

bool trw_twin_is_scenery_change(const trw_model_edit *edit, const trw_model_change *change);
// False for a placement that stays where it is, and has only got a mesh of its own.
bool trw_twin_has_moved(const trw_model_edit *edit, const trw_model_change *change);

TRW_MUST_USE bool trw_twin_write_scenery(trw_twin_draft *draft, const trw_twin_own_meshes *own);

#endif
