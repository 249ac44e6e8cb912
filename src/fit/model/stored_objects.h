// Finds a fitted model's objects again in the model that was read back from a mod.

#ifndef TRW_FIT_MODEL_STORED_OBJECTS_H
#define TRW_FIT_MODEL_STORED_OBJECTS_H

#include "asset/model.h"

// For each object of `fitted`, that of `stored`, or TRW_NONE. NULL on failure. A format may number
// and name its joints anew when one is added. They are then known by their places in the tree.
TRW_MUST_USE uint32_t *trw_find_stored_objects(trw_task *task, const trw_model *fitted,
                                               const trw_model *stored);

#endif
