// Follows a stream to its end, which tells whether it is one.

#ifndef TRW_SCAN_STREAMS_MEASURE_H
#define TRW_SCAN_STREAMS_MEASURE_H

#include "scan/streams/sizes.h"
#include "scan/streams/stream.h"
#include "scan/window.h"

// One place, at which several kinds may be measured.
typedef struct trw_stream_place {
    trw_task *task; // for working memory
    trw_window *window;
    uint64_t offset;
    uint64_t most_unpacked;         // a stream that gives more is cut off there, and has proof
    uint32_t words[TRW_SIZE_WORDS]; // before it, the nearest first
    uint64_t work;                  // the bytes that were gone through
    trw_bytes loaded;
    uint64_t most_lzss; // bytes, past which they look like no stream
} trw_stream_place;

typedef enum trw_stream_proof {
    TRW_NO_STREAM,
    TRW_ONE_SIZE_FITS,
    TRW_BOTH_SIZES_FIT, // or a checksum, or a size and an end mark
} trw_stream_proof;

typedef struct trw_measured_stream {
    trw_stream stream;
    trw_stream_proof proof;
    int evidence;
    unsigned short_matches;
} trw_measured_stream;

trw_stream_place trw_stream_place_at(trw_task *task, trw_window *window, uint64_t offset,
                                     uint64_t most_unpacked);

// It may settle what the kind leaves open.
trw_measured_stream trw_measure_stream(trw_stream_place *place, trw_stream_kind *kind);

#endif
