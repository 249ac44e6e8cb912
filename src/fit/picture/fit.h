// Fits what an editor saved to the palette and depth of the picture that it came from.
//
// Indices are kept where the PNG still has them. Otherwise colours are matched, preferring a
// pixel's old index, and new ones take entries that no pixel needs. If those run out, the colours
// are quantised, with a warning that gives the error. An opaque pixel never becomes a hole.

#ifndef TRW_FIT_PICTURE_FIT_H
#define TRW_FIT_PICTURE_FIT_H

#include "fit/picture/edited_png.h"

// A picture, and what the user made of it.
typedef struct trw_picture_edit {
    trw_picture old;      // as `decode` gives it; a new picture has none
    trw_edited_pngs pngs; // each that changes it, as it was saved; a new picture has one
    const char *new_name; // of a new picture: the PNG's path below the file's folder, less ".png"

    // Set by trw_fit_edit
    const trw_picture *fitted;
    bool is_lossy;
} trw_picture_edit;

// False for a PNG that was only saved again, in whatever colour type and palette order.
bool trw_is_png_edited(const trw_picture *old, const trw_edited_png *png);

// Merges the PNGs, of which there is at least one, into one picture of the old one's kind.
TRW_MUST_USE bool trw_fit_pngs(trw_task *task, const trw_picture *old, const trw_edited_pngs *pngs,
                               trw_picture_rules rules, trw_picture *fitted);

// Refuses what `fitted`'s palette shows too badly, unless the rules allow it.
TRW_MUST_USE bool trw_accept_palette_fit(trw_task *task, const trw_picture_edit *edit,
                                         const trw_picture_rules *rules);

// For `nearest`: no transparency at all, and five bits a channel with one bit of alpha.
trw_color trw_nearest_opaque(trw_color color);
trw_color trw_nearest_555(trw_color color);

#endif
