// What an editor saved, beside the picture that it came from.

#ifndef TRW_FIT_PICTURE_EDITED_PNG_H
#define TRW_FIT_PICTURE_EDITED_PNG_H

#include "asset/picture.h"

// One PNG of a picture. There may be one for each palette, and copies within models.
typedef struct trw_edited_png {
    const char *origin;
    trw_picture picture; // with the game's alpha, if the file had none
    uint32_t palette;    // the one that it showed
    bool shows_hidden;   // the colours of its transparent pixels count
} trw_edited_png;

typedef TRW_LIST(trw_edited_png) trw_edited_pngs;

// What a format can store. All zeros: any colour, in any entry, at the old size.
typedef struct trw_picture_rules {
    // A colour as it would come back from the file, in a pixel or a palette.
    trw_color (*nearest)(trw_color color);
    uint32_t color_count;   // in all palettes together, if the file stores fewer than they show
    bool has_fixed_palette; // it is shared with other pictures, or is not in the file
    bool has_clear_zero;    // index 0 is transparent, and no other can be
    bool may_resize;
    bool is_lossy;        // as blocks of BCn are: the pixels will not come back exactly
    bool may_approximate; // the user said so; trw_fit_edit sets it

    // The PlayStation's blending bit, for each entry of each palette. No PNG shows it, so painted
    // pixels keep theirs, and these are changed to suit.
    bool *blends;
} trw_picture_rules;

// Whether transparent pixels differ in colour. Holes do not, nor do pixels that an editor wiped.
bool trw_has_hidden_detail(const trw_picture *picture, uint32_t palette);

// Where alpha is not opacity, as in a specular map, pixels with alpha 0 have colours that show in
// the game. Whether both pictures have such colours: some editors wipe them, which is no edit.
bool trw_keeps_hidden_colors(const trw_picture *old, const trw_picture *edited);

static inline bool trw_changes_pixel(const trw_picture *old, const trw_edited_png *png,
                                     size_t pixel)
{
    if (!trw_same_size(old, &png->picture))
        return true;
    trw_color now = trw_color_at(&png->picture, 0, pixel);
    trw_color was = trw_color_at(old, png->palette, pixel);
    return png->shows_hidden ? !trw_same_color(now, was) : !trw_looks_same(now, was);
}

// Whether the bit says anything of this colour. Black has it only so as not to be a hole.
static inline bool trw_can_blend(trw_color color)
{
    return color.alpha && (color.red | color.green | color.blue);
}

#endif
