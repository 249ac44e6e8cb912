// Tells at a glance whether bytes could be compressed ones.

#ifndef TRW_SCAN_STREAMS_LOOK_H
#define TRW_SCAN_STREAMS_LOOK_H

#include "base/basics.h"

enum {
    TRW_LOOK_SIZE = 256,
    TRW_LOOK_AHEAD = 48, // a multiple of the usual sizes of records
};

typedef enum trw_look { TRW_LIKE_RECORDS, TRW_DOUBTFUL, TRW_LIKE_A_STREAM } trw_look;

// `size` is a multiple of 16, up to TRW_LOOK_SIZE, and TRW_LOOK_AHEAD more bytes are read.
trw_look trw_glance_at(const uint8_t *at, size_t size);
// For some thousands of bytes, or more.
bool trw_is_mostly_like_a_stream(trw_bytes bytes);

#endif
