// A compressed stream among unknown bytes: what it is, and the way out of it and back in.

#ifndef TRW_SCAN_STREAMS_STREAM_H
#define TRW_SCAN_STREAMS_STREAM_H

#include "base/source.h"
#include "codec/lz/lzss.h"

typedef enum trw_stream_method {
    TRW_STREAM_DEFLATE,
    TRW_STREAM_ZLIB,
    TRW_STREAM_GZIP,
    TRW_STREAM_REFPACK,
    TRW_STREAM_LZO,
    TRW_STREAM_BYTE_CODE,
    TRW_STREAM_LZSS,
} trw_stream_method;

typedef struct trw_stream_kind {
    trw_stream_method method;
    trw_lzss lzss;
} trw_stream_kind;

typedef struct trw_stream {
    uint64_t offset;
    uint64_t size;
    uint64_t unpacked_size;
    size_t header_size; // of its own, within `size`
} trw_stream;

// NULL for the three forms of deflate.
const trw_lz_codec *trw_lz_codec_of(const trw_stream_kind *kind);
const char *trw_stream_kind_in_words(trw_task *task, const trw_stream_kind *kind);

// `out` has room for the stream's unpacked size.
TRW_MUST_USE bool trw_unpack_stream(trw_task *task, const trw_source *file,
                                    const trw_stream_kind *kind, const trw_stream *stream,
                                    uint8_t *out);

// As many bytes as the stream has, that unpack to `plain`. Whatever tells the game where streams
// lie and how large they are then stays true. It refuses if they cannot be made that few.
trw_bytes trw_repack_stream(trw_task *task, const trw_source *file, const trw_stream_kind *kind,
                            const trw_stream *stream, const uint8_t *plain);

#endif
