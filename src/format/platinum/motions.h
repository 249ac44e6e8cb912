// Which motions belong to which model.

#ifndef TRW_FORMAT_PLATINUM_MOTIONS_H
#define TRW_FORMAT_PLATINUM_MOTIONS_H

#include "format/platinum/animation.h"

// Adds the motions beside the model's file, and those that the --with paths offer. A damaged one
// is a warning.
bool trw_attach_motions(trw_task *task, trw_rig *rig, const trw_node *file, trw_model *model);

#endif
