// Only for fit.c: one repaint of an indexed picture.

#ifndef TRW_FIT_PICTURE_REINDEX_H
#define TRW_FIT_PICTURE_REINDEX_H

#include "fit/picture/fit.h"

// A pixel of the old picture, as the repaint's PNG showed it before the edit.
static inline trw_color trw_shown_color(const trw_picture *old, const trw_edited_png *repaint,
                                        size_t pixel)
{
    trw_color color = trw_color_at(old, repaint->palette, pixel);
    color.alpha = repaint->is_opaque ? 255 : color.alpha;
    return color;
}

// Whether the PNG has the old palette, and moves pixels between entries of one colour on purpose.
bool trw_swaps_twin_indices(const trw_picture *old, const trw_edited_png *repaint);

// `fitted` has the repaint's size and the old palettes. `rules.nearest` is set.
TRW_MUST_USE bool trw_reindex(trw_task *task, const trw_picture *old, const trw_edited_png *repaint,
                              const trw_picture_rules *rules, trw_picture *fitted);

#endif
