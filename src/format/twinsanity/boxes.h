// Crash Twinsanity: the game draws a mesh only while its box is in view, so an edit grows the box.

#ifndef TRW_FORMAT_TWINSANITY_BOXES_H
#define TRW_FORMAT_TWINSANITY_BOXES_H

#include "format/twinsanity/build.h"
#include "format/twinsanity/geometry.h"
#include "tree/edit.h"

typedef struct trw_twin_growth {
    trw_twin_extent before, after;
} trw_twin_growth;

// `growths` has one for each item of the edit's chunk; it is NULL for those that did not change.
TRW_MUST_USE bool trw_twin_grow_boxes(trw_task *task, trw_edit *edit, const trw_twin_build *build,
                                      const trw_twin_growth *const *growths);

#endif
