// The files and folders of an ISO 9660, Joliet or UDF directory tree. Nothing links one tree to
// another, so a file is found by where it lies and, where others lie there too, by its name.

#ifndef TRW_FORMAT_DISC_RECORD_INDEX_H
#define TRW_FORMAT_DISC_RECORD_INDEX_H

#include "base/map.h"
#include "base/source.h"

typedef struct trw_indexed_record {
    const char *path;
    size_t parent;    // the folder that lists it
    trw_bytes stored; // the record; in UDF, the file identifier
    uint64_t extent;  // of a file
    uint64_t offset;  // of its record or file entry, in the track's data
    size_t folder;    // that it stands for; 0, which is the root's number, for a file
    size_t next;      // with the same extent, or TRW_ABSENT

    // While members are added and removed
    bool is_removed;
    const char *new_name;
    const trw_range *new_place; // of a new file, in the track's data, once that is known
} trw_indexed_record;

typedef struct trw_indexed_folder {
    const char *path;
    size_t parent;
    uint64_t sector; // of its records; in UDF, of its file entry
    uint64_t size;
    trw_bytes own_record, parent_record; // "." and "..". UDF has only the second
    TRW_LIST(size_t) records;

    // While members are added and removed
    uint64_t least_extent; // of all that lies below it
    bool is_changed;
    bool is_new;
} trw_indexed_folder;

typedef struct trw_record_index {
    TRW_LIST(trw_indexed_record) records;
    TRW_LIST(trw_indexed_folder) folders; // each comes after its parent
    trw_map by_extent;
    trw_map by_extent_and_path;
    bool is_damaged; // so some are left out
} trw_record_index;

// All empty files have the same one.
static inline uint64_t trw_extent_key(uint64_t sector, uint64_t size)
{
    return size ? sector << 32 ^ size : 0;
}

// `folder`, and then a name of big-endian letters of `width` bytes, as ISO 9660 would spell it.
const char *trw_iso_spelling(trw_task *task, const char *folder, trw_bytes name, size_t width);

// Each adds the record to the end of its parent's.
void trw_index_file(trw_task *task, trw_record_index *index, trw_indexed_record record);
void trw_index_folder(trw_task *task, trw_record_index *index, trw_indexed_record record,
                      uint64_t sector, uint64_t size);

// The record with this extent whose path is most like `path`, or TRW_ABSENT. A tie is refused.
size_t trw_find_record_by_name(trw_task *task, const trw_record_index *index, uint64_t extent,
                               const char *path);

#endif
