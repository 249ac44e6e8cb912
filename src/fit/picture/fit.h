// Fits what an editor saved to the palette and depth of the picture that it came from.
//
// Indices are kept where the PNG still has them. Otherwise colours are matched, preferring a
// pixel's old index, and new ones take entries that no pixel needs. If those run out, the colours
// are quantised, with a warning that gives the error. An opaque pixel never becomes a hole.

#ifndef TRW_FIT_PICTURE_FIT_H
#define TRW_FIT_PICTURE_FIT_H

#include "asset/picture.h"

// One PNG of a picture. There may be one for each palette, and copies within models.
typedef struct trw_edited_png {
    const char *origin;
    trw_picture picture;
    uint32_t palette;  // the one that it showed
    bool is_opaque;    // it was written with --opaque
    bool shows_hidden; // the colours of its transparent pixels count
} trw_edited_png;

typedef TRW_LIST(trw_edited_png) trw_edited_pngs;

// A picture, and what the user made of it.
typedef struct trw_picture_edit {
    trw_picture old;      // as `decode` gives it; a new picture has none
    trw_edited_pngs pngs; // each that changes it, as it was saved; a new picture has one
    const char *new_name; // of a new picture: the PNG's path below the file's folder, less ".png"

    // Set by trw_fit_edit
    const trw_picture *fitted;
    bool is_lossy;
} trw_picture_edit;

// What a format can store. All zeros: any colour, in any entry, at the old size.
typedef struct trw_picture_rules {
    // A colour as it would come back from the file, in a pixel or a palette.
    trw_color (*nearest)(trw_color color);
    uint32_t color_count;   // in all palettes together, if the file stores fewer than they show
    bool has_fixed_palette; // it is shared with other pictures, or is not in the file
    bool has_clear_zero;    // index 0 is transparent, and no other can be
    bool may_resize;
    bool is_lossy; // as blocks of BCn are: the pixels will not come back exactly
} trw_picture_rules;

// Where alpha is not opacity, as in a specular map, pixels with alpha 0 have colours that show in
// the game. Whether both pictures have such colours: some editors wipe them, which is no edit.
bool trw_keeps_hidden_colors(const trw_picture *old, const trw_picture *edited);

// False for a PNG that was only saved again, in whatever colour type and palette order.
bool trw_is_png_edited(const trw_picture *old, const trw_edited_png *repaint);

// Merges the repaints, of which there is at least one, into one picture of the old one's kind.
TRW_MUST_USE bool trw_fit_pngs(trw_task *task, const trw_picture *old,
                               const trw_edited_pngs *repaints, trw_picture_rules rules,
                               trw_picture *fitted);

// How far a stored picture is from a repaint of the same size, in the pixels that that changes.
typedef struct trw_fit_error {
    uint64_t changed; // pixels that the repaint changes
    double mean;      // of each pixel's worst channel, from 0 to 255
    unsigned largest;
} trw_fit_error;

trw_fit_error trw_measure_fit(const trw_picture *old, const trw_edited_png *repaint,
                              const trw_picture *stored);

// For `nearest`: no transparency at all, and five bits a channel with one bit of alpha.
trw_color trw_nearest_opaque(trw_color color);
trw_color trw_nearest_555(trw_color color);

#endif
