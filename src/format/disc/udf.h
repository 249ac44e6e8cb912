// UDF, which a DVD has beside ISO 9660, for the same files. Trowel reads it only to keep it right.

#ifndef TRW_FORMAT_DISC_UDF_H
#define TRW_FORMAT_DISC_UDF_H

#include "format/disc/iso9660.h"
#include "format/disc/record_index.h"
#include "format/disc/udf_descriptor.h"

// Sectors count from the start of the data track.
typedef struct trw_udf {
    const trw_source *data; // NULL if the volume has no UDF
    uint64_t base;
    uint64_t anchor;
    uint64_t partition_start;
    TRW_LIST(uint64_t) partition_descriptors; // the main one, and its reserve
    uint64_t integrity_descriptor;
    trw_record_index files;
    uint32_t next_id;     // each file entry has one of its own
    uint32_t added_files; // it wraps where more are removed
    uint32_t added_folders;
} trw_udf;

// A kind of UDF that cannot be kept right is refused.
bool trw_read_udf(trw_task *task, const trw_source *data, const trw_volume *volume, trw_udf *udf);

// Of its data; 0 if it has no extent.
uint64_t trw_udf_first_sector(const trw_udf *udf, const trw_udf_entry *entry);

// `entry` is the offset of one of `files`.
void trw_udf_place_file(trw_sector_changes *changes, const trw_udf *udf, uint64_t entry,
                        uint64_t sector, uint32_t size);
// Stores the counts of files and folders. The partition gets this end, unless it is 0.
void trw_udf_mend_totals(trw_sector_changes *changes, const trw_udf *udf, uint64_t end);
// The data of an anchor for that sector, which should be the disc's last. NULL on failure.
TRW_MUST_USE const trw_source *trw_udf_anchor(trw_task *task, const trw_udf *udf, uint64_t sector);

#endif
