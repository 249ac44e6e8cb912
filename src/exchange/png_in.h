// PNG to pictures, as any editor saves them: every colour type, depth and interlace.

#ifndef TRW_EXCHANGE_PNG_IN_H
#define TRW_EXCHANGE_PNG_IN_H

#include "asset/picture.h"

bool trw_is_png(trw_bytes file);

// An indexed PNG gives an indexed picture with the file's own indices and one palette, of as many
// colours as the file lists. Any other gives 8-bit colours. Gamma and colour profiles are ignored,
// since the numbers are what goes back into a game.
TRW_MUST_USE bool trw_png_read(trw_task *task, trw_bytes png, trw_picture *picture);

#endif
