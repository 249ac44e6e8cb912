// What the models of all finders share.

#ifndef TRW_SCAN_SCANNED_MODEL_H
#define TRW_SCAN_SCANNED_MODEL_H

#include "tree/edit.h"

// A scan cannot tell which side of a face is its front, nor what its material is.
uint32_t trw_scanned_material(trw_task *task, trw_model *model, bool is_unlit);

// Refuses any change but to what the old vertices hold.
TRW_MUST_USE bool trw_fits_in_place(trw_task *task, const trw_model_change *change);

#endif
