// A deflate stream as a source, at any size and in little memory. It is unpacked only as far as it
// is read, and notes the unpacker's state on the way, so that going back does not mean starting
// over.

#ifndef TRW_CODEC_INFLATE_H
#define TRW_CODEC_INFLATE_H

#include "base/source.h"

// `size` and `crc` are those of the unpacked bytes. A read that reaches their end fails if the
// CRC-32 is another. NULL on failure.
TRW_MUST_USE const trw_source *trw_inflating_source(trw_task *task, const trw_source *packed,
                                                    uint64_t size, uint32_t crc);

#endif
