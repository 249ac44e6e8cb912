// LZO1X.

#ifndef TRW_CODEC_LZ_LZO_H
#define TRW_CODEC_LZ_LZO_H

#include "codec/lz/lz.h"

extern const trw_lz_codec trw_lzo;

#endif
