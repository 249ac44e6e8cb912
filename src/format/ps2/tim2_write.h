// Edits go back into a TIM2.

#ifndef TRW_FORMAT_PS2_TIM2_WRITE_H
#define TRW_FORMAT_PS2_TIM2_WRITE_H

#include "format/ps2/tim2_layout.h"
#include "tree/edit.h"

// Replaces pixels and colours, redraws the mip levels where they change, and keeps all else. With
// the `header` of a TIM2 that is a whole file, a picture without mip levels may change its size.
TRW_MUST_USE bool trw_tim2_write(trw_task *task, trw_edit *edit, const trw_tim2_picture *picture,
                                 const trw_tim2_header *header);

// Adds the patch that gives `new`, in the member's new bytes, the places of `old` in VRAM.
void trw_tim2_keep_places(trw_task *task, const trw_edit *edit, const trw_tim2_picture *old,
                          const trw_tim2_picture *new, trw_patches *patches);

#endif
