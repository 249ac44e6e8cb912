// A record in an ISO 9660 directory.

#ifndef TRW_FORMAT_DISC_ISO_RECORD_H
#define TRW_FORMAT_DISC_ISO_RECORD_H

#include "base/reader.h"
#include "codec/cd_sector.h"

enum {
    TRW_ISO_IS_DIRECTORY = 0x02,
    TRW_ISO_IS_ASSOCIATED = 0x04, // such as a Macintosh resource fork
    TRW_ISO_CONTINUES = 0x80,
};

enum {
    TRW_ISO_ROOT_RECORD_AT = 156, // in a volume descriptor
    TRW_ISO_RECORD_ATTRIBUTES_AT = 1,
    TRW_ISO_RECORD_SECTOR_AT = 2,
    TRW_ISO_RECORD_SIZE_AT = 10,
    TRW_ISO_RECORD_FLAGS_AT = 25,
    TRW_ISO_RECORD_NAME_AT = 33, // after its length
    TRW_ISO_XA_FIELD_SIZE = 14,
};

typedef struct trw_iso_record {
    uint64_t offset; // in the track's data
    uint64_t sector;
    uint32_t size;
    uint8_t flags;
    uint8_t unit_size; // in sectors, if the file is interleaved
    uint8_t gap_size;  // between its units
    bool has_xa_field;
    uint16_t xa_attributes;
    const char *name; // NULL for "this" and "parent"
    trw_bytes stored_name;
} trw_iso_record;

// False where the sector's records end, too. `base` is the sector that the volume counts from.
bool trw_iso_read_record(trw_reader *sector, uint64_t base, trw_iso_record *out);
// ISO 9660 stores each number twice, the second time big-endian.
uint32_t trw_iso_read_both(trw_reader *reader, const char *name);

static inline void trw_iso_set_both(uint8_t *at, uint64_t value)
{
    trw_set_le32(at, (uint32_t)value);
    trw_set_be32(at + 4, (uint32_t)value);
}

// Of a record that trw_iso_read_record has read.
static inline trw_bytes trw_iso_stored_name(trw_bytes record)
{
    return (trw_bytes){record.data + TRW_ISO_RECORD_NAME_AT,
                       record.data[TRW_ISO_RECORD_NAME_AT - 1]};
}

static inline uint64_t trw_sectors_for(uint64_t size)
{
    return trw_align_up(size, TRW_CD_DATA_SIZE) / TRW_CD_DATA_SIZE;
}

#endif
