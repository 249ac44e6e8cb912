// CRILAYLA, CRI Middleware's compression: an LZ stream that runs backwards from the file's end,
// followed by the file's first bytes as they are.

#ifndef TRW_CODEC_CRILAYLA_H
#define TRW_CODEC_CRILAYLA_H

#include "base/reader.h"

enum { TRW_CRILAYLA_HEADER_SIZE = 16, TRW_CRILAYLA_PLAIN_SIZE = 256 };

typedef struct trw_crilayla {
    uint64_t unpacked_size; // with the plain bytes
    uint32_t stream_size;
} trw_crilayla;

// Requires sizes that agree with the source's. Does not look at the magic, which games overwrite.
TRW_MUST_USE bool trw_crilayla_read_header(trw_task *task, const trw_source *packed,
                                           trw_crilayla *header);

// The whole file, in the task's memory. NULL on failure.
TRW_MUST_USE const uint8_t *trw_crilayla_unpack(trw_task *task, const trw_source *packed);

#endif
