// Keeps a picture's smaller mip levels in step with an edit.

#ifndef TRW_FIT_PICTURE_MIPS_H
#define TRW_FIT_PICTURE_MIPS_H

#include "asset/picture.h"

// `mip` shows `old`, halved `level` times. This redraws those of its pixels that the edit concerns,
// as means of the pixels of `edited`, and leaves the others as their maker drew them. The indices
// of a mip level go with the palettes of the large picture; its own are not looked at.
void trw_redraw_mip(trw_picture *mip, unsigned level, const trw_picture *old,
                    const trw_picture *edited);

#endif
