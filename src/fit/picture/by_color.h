// A PNG that has lost the indices of the indexed picture that it came from.

#ifndef TRW_FIT_PICTURE_BY_COLOR_H
#define TRW_FIT_PICTURE_BY_COLOR_H

#include "fit/picture/edited_png.h"

// How many entries of a palette the file stores.
uint32_t trw_stored_entries(const trw_picture *old, uint32_t palette,
                            const trw_picture_rules *rules);

// Whether most of what changes is whole entries that take other colours, of which some are new.
bool trw_is_recolored(const trw_picture *old, const trw_edited_png *png,
                      const trw_picture_rules *rules);

// `fitted` has the PNG's size and the old palettes. `is_exact` is cleared if they lack room.
TRW_MUST_USE bool trw_fit_by_color(trw_task *task, const trw_picture *old,
                                   const trw_edited_png *png, const trw_picture_rules *rules,
                                   trw_picture *fitted, bool *is_exact);

#endif
