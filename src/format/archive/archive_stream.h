// A 7z or RAR file as libarchive reads it: one member after another.

#ifndef TRW_FORMAT_ARCHIVE_ARCHIVE_STREAM_H
#define TRW_FORMAT_ARCHIVE_ARCHIVE_STREAM_H

#include "base/source.h"

typedef struct trw_archive_stream {
    const trw_source *stored;
    struct archive *archive; // NULL while it is closed, as it is after a failure that ends it
    size_t headers_read;
    bool is_cut_short; // the last failure was that

    // For libarchive's callbacks
    trw_task *task;
    uint64_t position;
    bool has_met_end;
    uint8_t input[64 << 10];
} trw_archive_stream;

typedef struct trw_archive_header {
    const char *name; // valid until the next header
    uint64_t size;
    bool is_file; // and no folder or link
    bool is_encrypted;
    bool has_crc; // for the spool to test, since libarchive may not
    uint32_t crc;
} trw_archive_header;

// From the start, also if it was open.
TRW_MUST_USE bool trw_archive_stream_open(trw_task *task, trw_archive_stream *stream);
void trw_archive_stream_close(void *stream);

// False at the end, and on failure.
bool trw_archive_next_header(trw_task *task, trw_archive_stream *stream,
                             trw_archive_header *header);
// Gives how many bytes came; fewer than `size` is a failure. After a member's last bytes, its
// checksum is tested.
size_t trw_archive_read(trw_task *task, trw_archive_stream *stream, uint8_t *out, size_t size,
                        bool is_last);

bool trw_refuse_encrypted(trw_task *task);

#endif
