// Raw CD sectors, and the checksum (EDC) and parity (ECC) that guard their data.

#ifndef TRW_CODEC_CD_SECTOR_H
#define TRW_CODEC_CD_SECTOR_H

#include "base/basics.h"

enum {
    TRW_CD_DATA_SIZE = 2048,
    TRW_CD_RAW_SIZE = 2352,
    TRW_CD_SUBCHANNEL_SIZE = 96, // some images have this after each sector
    TRW_CD_HEADER_SIZE = 16,     // sync, address and mode
    TRW_CD_MODE_2_SIZE = TRW_CD_RAW_SIZE - TRW_CD_HEADER_SIZE,
    TRW_CD_SUBHEADER_SIZE = 8, // in Mode 2: file, channel, submode and coding, twice
    TRW_CD_SUBMODE_AT = 2,     // within the subheader

    TRW_CD_SUBMODE_DATA = 0x08,
    TRW_CD_SUBMODE_FORM_2 = 0x20,
    TRW_CD_SUBMODE_LAST = 0x81, // ends a record and a file
};

// Writes the sync, the address of sector `number` and the mode.
void trw_cd_set_header(uint8_t sector[TRW_CD_RAW_SIZE], uint32_t number, uint8_t mode);
// Renews the checksum and parity, as the sector's mode and form have them.
void trw_cd_set_checksums(uint8_t sector[TRW_CD_RAW_SIZE]);
// The parts of those two, for images that store sectors without them. The checksum starts from 0.
void trw_cd_set_sync(uint8_t sector[TRW_CD_RAW_SIZE]);
void trw_cd_set_parity(uint8_t sector[TRW_CD_RAW_SIZE]);
uint32_t trw_cd_checksum(uint32_t sum, const uint8_t *data, size_t size);
bool trw_cd_has_sync(const uint8_t sector[TRW_CD_RAW_SIZE]);
// Sectors that have no checksum, such as audio, pass.
bool trw_cd_checksum_holds(const uint8_t sector[TRW_CD_RAW_SIZE]);

#endif
