// Crash Twinsanity: moves and adds the objects that an RM2 places in its level.

#ifndef TRW_FORMAT_TWINSANITY_INSTANCES_WRITE_H
#define TRW_FORMAT_TWINSANITY_INSTANCES_WRITE_H

#include "format/twinsanity/draft.h"

TRW_MUST_USE bool trw_twin_write_instances(trw_twin_draft *draft);

#endif
