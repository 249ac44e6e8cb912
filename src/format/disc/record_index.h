// The files of a Joliet or UDF directory tree. Nothing links them to ISO 9660's, so a file is found
// by where it lies and, where others lie there too, by its name.

#ifndef TRW_FORMAT_DISC_RECORD_INDEX_H
#define TRW_FORMAT_DISC_RECORD_INDEX_H

#include "base/map.h"

typedef struct trw_indexed_record {
    const char *path;
    uint64_t offset; // of its record or file entry, in the track's data
    size_t next;     // with the same extent, or TRW_ABSENT
} trw_indexed_record;

typedef struct trw_record_index {
    TRW_LIST(trw_indexed_record) records;
    trw_map by_extent;
    trw_map by_extent_and_path;
} trw_record_index;

// All empty files have the same one.
static inline uint64_t trw_extent_key(uint64_t sector, uint64_t size)
{
    return size ? sector << 32 ^ size : 0;
}

// `folder`, and then a name of big-endian letters of `width` bytes, as ISO 9660 would spell it.
const char *trw_iso_spelling(trw_task *task, const char *folder, trw_bytes name, size_t width);

void trw_index_record(trw_task *task, trw_record_index *index, uint64_t extent, const char *path,
                      uint64_t offset);

// The record with this extent whose path is most like `path`, or TRW_ABSENT. A tie is refused.
size_t trw_find_record_by_name(trw_task *task, const trw_record_index *index, uint64_t extent,
                               const char *path);

#endif
