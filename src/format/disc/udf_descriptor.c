#include "format/disc/udf_descriptor.h"

#include "format/disc/iso_record.h"

enum {
    SECTOR = TRW_CD_DATA_SIZE,
    MAX_EXTENT_SIZE = (1 << 30) - SECTOR,
    TAG_CHECKSUM_AT = 4,
    TAG_CRC_AT = 8,
    FILE_ENTRY = 261,
    EXTENDED_FILE_ENTRY = 266,
};

uint16_t trw_udf_load(trw_task *task, const trw_source *data, uint64_t sector,
                      uint8_t bytes[SECTOR])
{
    bool is_read =
        sector < data->size / SECTOR && trw_source_read(task, data, sector * SECTOR, bytes, SECTOR);
    return is_read ? trw_le16(bytes) : 0;
}

void trw_udf_set_checksums(uint8_t *descriptor)
{
    size_t size =
        TRW_MIN(trw_le16(descriptor + TRW_UDF_TAG_CRC_SIZE_AT), SECTOR - TRW_UDF_TAG_SIZE);
    unsigned crc = 0;
    for (size_t i = 0; i < size; i++) {
        crc ^= (unsigned)descriptor[TRW_UDF_TAG_SIZE + i] << 8;
        for (int bit = 0; bit < 8; bit++)
            crc = crc << 1 ^ (crc & 0x8000 ? 0x11021 : 0);
    }
    trw_set_le16(descriptor + TAG_CRC_AT, (uint16_t)crc);
    unsigned sum = 0;
    for (size_t i = 0; i < TRW_UDF_TAG_SIZE; i++)
        sum += i == TAG_CHECKSUM_AT ? 0 : descriptor[i];
    descriptor[TAG_CHECKSUM_AT] = (uint8_t)sum;
}

void trw_udf_store(trw_sector_changes *changes, uint64_t sector, uint8_t bytes[SECTOR])
{
    trw_udf_set_checksums(bytes);
    trw_change_data(changes, sector * SECTOR, bytes, SECTOR);
}

bool trw_udf_load_entry(trw_task *task, const trw_source *data, uint64_t sector,
                        trw_udf_entry *entry)
{
    uint16_t type = trw_udf_load(task, data, sector, entry->bytes);
    if (type != FILE_ENTRY && type != EXTENDED_FILE_ENTRY)
        return false;
    entry->is_extended = type == EXTENDED_FILE_ENTRY;
    entry->extent_kind = entry->bytes[TRW_UDF_FLAGS_AT] & TRW_UDF_EXTENT_KIND_BITS;
    entry->extent_step = entry->extent_kind == TRW_UDF_LONG_EXTENTS ? 16 : 8;
    size_t at = entry->extents_size_at = entry->is_extended ? 212 : 172;
    uint64_t start = (uint64_t)at + 4 + trw_le32(entry->bytes + at - 4); // after the attributes
    uint64_t end = start + trw_le32(entry->bytes + at);
    entry->extents_at = (size_t)start;
    entry->extents_end = (size_t)end;
    return end <= SECTOR;
}

void trw_udf_set_extents(trw_sector_changes *changes, uint64_t partition_start, trw_udf_entry *file,
                         uint64_t sector, uint32_t size)
{
    uint8_t *bytes = file->bytes;
    if (file->extent_kind > TRW_UDF_LONG_EXTENTS)
        bytes[TRW_UDF_FLAGS_AT] &= (uint8_t)~TRW_UDF_EXTENT_KIND_BITS;
    memset(bytes + file->extents_at, 0, SECTOR - file->extents_at);
    size_t at = file->extents_at;
    for (uint64_t done = 0; done < size; done += MAX_EXTENT_SIZE, at += file->extent_step) {
        if (at + file->extent_step > SECTOR) {
            trw_set_failure(changes->task, TROWEL_REFUSED,
                            "the UDF entry of %s has no room for its new place", changes->origin);
            return;
        }
        trw_set_le32(bytes + at, (uint32_t)TRW_MIN(size - done, MAX_EXTENT_SIZE));
        trw_set_le32(bytes + at + 4, (uint32_t)(sector + done / SECTOR - partition_start));
    }
    trw_set_le32(bytes + file->extents_size_at, (uint32_t)(at - file->extents_at));
    trw_set_le16(bytes + TRW_UDF_TAG_CRC_SIZE_AT, (uint16_t)(at - TRW_UDF_TAG_SIZE));
    // An extended entry has the size twice. The count of sectors follows.
    uint8_t *field = bytes + TRW_UDF_SIZE_AT;
    for (int i = 0; i <= file->is_extended; i++, field += 8)
        trw_set_le32(field, size);
    trw_set_le32(field, (uint32_t)trw_sectors_for(size));
}
