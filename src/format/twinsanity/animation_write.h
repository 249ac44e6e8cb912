// Crash Twinsanity: puts a character's edited animations back, and keeps all its animations in step
// with its skeleton.

#ifndef TRW_FORMAT_TWINSANITY_ANIMATION_WRITE_H
#define TRW_FORMAT_TWINSANITY_ANIMATION_WRITE_H

#include "format/twinsanity/skeleton_write.h"

TRW_MUST_USE bool trw_twin_write_animations(trw_twin_draft *draft,
                                            const trw_twin_skeleton *skeleton);

#endif
