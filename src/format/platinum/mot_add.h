// A new animation becomes a MOT file, in the archive that has its like.

#ifndef TRW_FORMAT_PLATINUM_MOT_ADD_H
#define TRW_FORMAT_PLATINUM_MOT_ADD_H

#include "tree/edit.h"

bool trw_add_motion_file(trw_task *task, trw_edit *edit, const char *name, const trw_source *bytes);

#endif
