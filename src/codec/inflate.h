// A deflate stream as a source, at any size and in little memory. It is unpacked only as far as it
// is read, and notes the unpacker's state on the way, so that going back does not mean starting
// over. A read near the end tests the checksum.

#ifndef TRW_CODEC_INFLATE_H
#define TRW_CODEC_INFLATE_H

#include "base/source.h"

// `size` and `crc` are those of the unpacked bytes. NULL on failure.
TRW_MUST_USE const trw_source *trw_inflating_source(trw_task *task, const trw_source *packed,
                                                    uint64_t size, uint32_t crc);

typedef struct trw_gzip_length {
    uint64_t size; // unpacked
    bool is_cut_short;
} trw_gzip_length;

// The same for a gzip file, which may be several end to end.
TRW_MUST_USE const trw_source *trw_gunzipping_source(trw_task *task, const trw_source *packed,
                                                     trw_gzip_length length);

// Unpacks a gzip file, and stops once it has come to `most` bytes.
trw_gzip_length trw_measure_gzip(trw_task *task, const trw_source *packed, uint64_t most);

#endif
