// Compresses with any of the LZ codecs, to a given size.

#ifndef TRW_CODEC_LZ_PACK_H
#define TRW_CODEC_LZ_PACK_H

#include "codec/lz/lz.h"

// A stream of exactly `size` bytes, so that whatever states its size stays true. If `plain` cannot
// be made that small, the smallest stream. Now and then one falls a few bytes short. `plain` is
// neither empty nor as large as 4 GiB. The data is NULL on failure.
trw_bytes trw_lz_pack(trw_task *task, const trw_lz_codec *codec, trw_bytes plain, size_t size);

#endif
