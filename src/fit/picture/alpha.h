// A file with no alpha says nothing about alpha, so the game's is put back.

#ifndef TRW_FIT_PICTURE_ALPHA_H
#define TRW_FIT_PICTURE_ALPHA_H

#include "fit/picture/edited_png.h"

typedef struct trw_alpha_history {
    bool may_be_flattened; // an editor may have laid the picture on a background
    bool was_not_shown;    // the user saw the colours of transparent pixels, and could paint them
} trw_alpha_history;

// Each opaque pixel takes the old one's alpha. Only a hole whose colour is neither its old one nor
// the background's was painted, and stays opaque.
TRW_MUST_USE bool trw_restore_alpha(trw_task *task, const trw_picture *old, trw_edited_png *png,
                                    trw_alpha_history history);

#endif
