// Crash Twinsanity: moves and adds the objects that an RM2 places in its level.

#ifndef TRW_FORMAT_TWINSANITY_INSTANCES_WRITE_H
#define TRW_FORMAT_TWINSANITY_INSTANCES_WRITE_H

#include "format/twinsanity/write.h"

// Adds each list of instances that an edit of a level changes.
TRW_MUST_USE bool trw_twin_write_instances(trw_task *task, const trw_edit *edit,
                                           trw_twin_replacements *replaced);

#endif
