// The up axis that a recipe gives to one model.

#ifndef TRW_SCAN_UP_AXIS_H
#define TRW_SCAN_UP_AXIS_H

#include "tree/format.h"

// Turns a decoded model whole, if the recipe's "models" have it with another axis up than it has.
TRW_MUST_USE bool trw_turn_by_recipe(trw_task *task, const trw_file *file, const trw_entry *entry,
                                     trw_model *model);

#endif
