// Indexed BMP files, in which Lemmings DS and Usenti users keep their palettes and textures.

#ifndef TRW_EXCHANGE_BMP_IN_H
#define TRW_EXCHANGE_BMP_IN_H

#include "asset/picture.h"

bool trw_is_bmp(trw_bytes file);

// Fills in only the picture's palette, and so takes compressed files too.
TRW_MUST_USE bool trw_bmp_read_palette(trw_task *task, trw_bytes bmp, trw_picture *picture);
TRW_MUST_USE bool trw_bmp_read(trw_task *task, trw_bytes bmp, trw_picture *picture);

#endif
