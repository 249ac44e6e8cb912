// The sweep's look at every byte, for the places where a stream may start.

#ifndef TRW_SCAN_STREAMS_SEEK_H
#define TRW_SCAN_STREAMS_SEEK_H

#include "base/basics.h"

// As trw_finder.seek.
size_t trw_seek_streams(const uint8_t *data, size_t size, uint32_t *places);

#endif
