// A byte code of six commands. Each has its kind in the top three bits of a byte, and a count in
// the other five or, if those are 0, in the next two bytes. FF ends the stream.

#ifndef TRW_CODEC_LZ_BYTE_CODE_H
#define TRW_CODEC_LZ_BYTE_CODE_H

#include "codec/lz/lz.h"

extern const trw_lz_codec trw_byte_code;

#endif
