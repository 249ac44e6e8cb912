// Games keep vertex colours as sRGB bytes, and glTF wants them linear. Alpha is linear in both.

#ifndef TRW_ASSET_SRGB_H
#define TRW_ASSET_SRGB_H

#include "asset/math.h"
#include "asset/picture.h"

// A table, so that the output does not depend on the C library's powf.
extern const float trw_linear_of_srgb[256];

static inline trw_vec4 trw_linear_color(trw_color color)
{
    return (trw_vec4){trw_linear_of_srgb[color.red], trw_linear_of_srgb[color.green],
                      trw_linear_of_srgb[color.blue], (float)color.alpha / 255};
}

// The nearest bytes.
trw_color trw_srgb_color(trw_vec4 linear);

#endif
