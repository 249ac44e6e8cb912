// Keeps a picture's smaller mip levels in step with an edit.

#ifndef TRW_FIT_PICTURE_MIPS_H
#define TRW_FIT_PICTURE_MIPS_H

#include "fit/picture/fit.h"

// `mip` shows `old`, halved `level` times. This redraws those of its pixels that the edit concerns,
// as means of the pixels of `edited`, and leaves the others as their maker drew them. The indices
// of a mip level go with the palettes of the large picture; its own are not looked at. With no
// `old`, all is drawn.
void trw_redraw_mip(trw_picture *mip, unsigned level, const trw_picture *old,
                    const trw_picture *edited);

// For levels that cannot be redrawn: refuses an edit, unless `flags` has TROWEL_APPROXIMATE.
TRW_MUST_USE bool trw_accept_old_mips(trw_task *task, const trw_picture_edit *edit, unsigned flags);

#endif
