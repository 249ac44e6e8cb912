// Edits go back into a TIM, PXL or CLT.

#ifndef TRW_FORMAT_PS1_TIM_WRITE_H
#define TRW_FORMAT_PS1_TIM_WRITE_H

#include "format/ps1/tim_layout.h"
#include "format/ps1/vram_places.h"

// `palette_file` holds the palettes, if there are any. At the old size only cells change. Another
// size is for a picture that is alone in its file, since the game may know where others start.
TRW_MUST_USE bool trw_tim_write(trw_task *task, trw_edit *edit, const trw_tim *tim,
                                const trw_node *palette_file, bool may_resize);

// Whether no more follows it than could fill its last CD sector.
static inline bool trw_tim_ends_file(const trw_tim *tim, const trw_source *source)
{
    return trw_align_up(tim->end, 2048) >= source->size;
}

// Adds the patches that give `new`, in the member's new bytes, the places of `old`.
bool trw_tim_keep_places(trw_task *task, const trw_edit *edit, const trw_tim *old,
                         const trw_tim *new, trw_patches *patches);

#endif
