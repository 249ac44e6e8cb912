// PNG to pictures, as any editor saves them: every colour type, depth and interlace.

#ifndef TRW_EXCHANGE_PNG_IN_H
#define TRW_EXCHANGE_PNG_IN_H

#include "asset/picture.h"

bool trw_is_png(trw_bytes file);

// An indexed PNG gives an indexed picture with the file's own indices and one palette, of as many
// colours as the file lists. Any other gives 8-bit colours. The numbers are taken as they are.
TRW_MUST_USE bool trw_png_read(trw_task *task, trw_bytes png, trw_picture *picture);

// Whether the file says that its values are far from those that a screen takes, as linear light is.
bool trw_png_has_odd_gamma(trw_task *task, trw_bytes file);

// How such values become those of a screen.
typedef enum trw_png_curve { TRW_PNG_AS_STORED, TRW_PNG_SRGB, TRW_PNG_POWER } trw_png_curve;

typedef struct trw_png {
    trw_picture picture;
    bool has_alpha;      // a channel, or a tRNS chunk
    int background;      // the palette entry that bKGD names, or -1
    bool has_level[256]; // the values that a channel can come to
} trw_png;

TRW_MUST_USE bool trw_png_read_as(trw_task *task, trw_bytes file, trw_png_curve curve,
                                  trw_png *png);

#endif
