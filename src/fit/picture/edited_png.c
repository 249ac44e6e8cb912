#include "fit/picture/edited_png.h"

bool trw_has_hidden_detail(const trw_picture *picture, uint32_t palette)
{
    trw_color first = {.alpha = 255};
    for (size_t i = 0; i < trw_pixel_count(picture); i++) {
        trw_color color = trw_color_at(picture, palette, i);
        if (color.alpha)
            continue;
        first = first.alpha ? color : first;
        if (!trw_same_color(first, color))
            return true;
    }
    return false;
}

bool trw_keeps_hidden_colors(const trw_picture *old, const trw_picture *edited)
{
    if (old->indices || edited->indices || !trw_same_size(old, edited) ||
        !trw_has_hidden_detail(old, 0) || !trw_has_hidden_detail(edited, 0))
        return false;
    struct {
        size_t all, changed;
    } hidden = {0}, seen = {0}, *kind;
    for (size_t i = 0; i < trw_pixel_count(old); i++) {
        kind = old->colors[i].alpha ? &seen : &hidden;
        kind->all++;
        kind->changed += !trw_same_color(old->colors[i], edited->colors[i]);
    }
    // An optimiser fills them with whatever compresses best, and leaves the others alone.
    return 2 * hidden.changed <= hidden.all || 2 * seen.changed >= seen.all;
}
