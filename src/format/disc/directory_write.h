// Keeps all of a disc's directories right: ISO 9660's, Joliet's and UDF's.

#ifndef TRW_FORMAT_DISC_DIRECTORY_WRITE_H
#define TRW_FORMAT_DISC_DIRECTORY_WRITE_H

#include "format/disc/iso_tree.h"
#include "format/disc/udf.h"

typedef struct trw_directory_writer {
    trw_sector_changes *changes;
    const trw_disc *disc;

    // Of each layer; read when they are first needed
    bool are_read;
    trw_iso_trees joliet[2];
    trw_udf udf[2];
} trw_directory_writer;

// Which Joliet and UDF records follow an ISO 9660 record, where several files have its extent.
typedef enum trw_records_to_place {
    TRW_RECORDS_OF_EXTENT,
    TRW_OWN_RECORDS,
    TRW_ONLY_ISO_RECORD,
} trw_records_to_place;

TRW_MUST_USE bool trw_read_directories(trw_directory_writer *writer);
// Of the volume that lists the member.
size_t trw_layer_of(const trw_disc *disc, const trw_entry *entry);

// Gives a member a new place or size.
void trw_place_member(trw_directory_writer *writer, const trw_entry *entry, uint64_t sector,
                      uint32_t size, trw_records_to_place which);

// The UDF of the last layer, or NULL.
const trw_udf *trw_last_udf(trw_directory_writer *writer);

// For a data track that has grown from `old_end` to `end`, with files up to `files_end`.
void trw_grow_volume(trw_directory_writer *writer, uint64_t old_end, uint64_t files_end,
                     uint64_t end);

#endif
