// UDF's descriptors, each of which starts with a tag, and its file entries.

#ifndef TRW_FORMAT_DISC_UDF_DESCRIPTOR_H
#define TRW_FORMAT_DISC_UDF_DESCRIPTOR_H

#include "format/disc/sector_changes.h"

enum {
    TRW_UDF_TAG_SIZE = 16,
    TRW_UDF_TAG_CRC_SIZE_AT = 10,
    TRW_UDF_TAG_SECTOR_AT = 12,

    // In a file entry
    TRW_UDF_FLAGS_AT = 34,
    TRW_UDF_SIZE_AT = 56,
    TRW_UDF_EXTENT_KIND_BITS = 7,
    TRW_UDF_LONG_EXTENTS = 1,

    TRW_UDF_FILE_NAME = 257, // the type of a file identifier, and then its flags
    TRW_UDF_IS_DIRECTORY = 2,
    TRW_UDF_IS_PARENT = 8,
};

// Gives its type, which is 0 if it cannot be read.
uint16_t trw_udf_load(trw_task *task, const trw_source *data, uint64_t sector,
                      uint8_t bytes[TRW_CD_DATA_SIZE]);
void trw_udf_set_checksums(uint8_t *descriptor);
// With new checksums.
void trw_udf_store(trw_sector_changes *changes, uint64_t sector, uint8_t bytes[TRW_CD_DATA_SIZE]);

typedef struct trw_udf_entry {
    uint8_t bytes[TRW_CD_DATA_SIZE];
    bool is_extended;
    unsigned extent_kind;
    size_t extents_size_at;
    size_t extents_at;
    size_t extents_end;
    size_t extent_step;
} trw_udf_entry;

bool trw_udf_load_entry(trw_task *task, const trw_source *data, uint64_t sector,
                        trw_udf_entry *entry);
// Its data then lies in one run from `sector` on.
void trw_udf_set_extents(trw_sector_changes *changes, uint64_t partition_start, trw_udf_entry *file,
                         uint64_t sector, uint32_t size);

#endif
