// CHD version 5: its header, and the map that says where each hunk lies and how it is packed.

#ifndef TRW_FORMAT_DISC_CHD_LAYOUT_H
#define TRW_FORMAT_DISC_CHD_LAYOUT_H

#include "base/reader.h"
#include "codec/cd_sector.h"

enum {
    TRW_CHD_CODEC_COUNT = 4,
    TRW_CHD_FRAME_SIZE = TRW_CD_RAW_SIZE + TRW_CD_SUBCHANNEL_SIZE, // a CD's sector, of any kind
};

// Below these, a hunk's kind is the number of its codec.
enum { TRW_CHD_STORED = TRW_CHD_CODEC_COUNT, TRW_CHD_ZEROS };

typedef struct trw_chd_hunk {
    uint64_t offset;
    uint32_t size;
    uint16_t crc; // of the unpacked bytes
    uint8_t kind;
} trw_chd_hunk;

typedef struct trw_chd {
    const trw_source *stored;
    const char *codecs[TRW_CHD_CODEC_COUNT]; // four letters, or ""
    uint64_t size;                           // unpacked
    uint64_t map_offset;
    uint64_t metadata_offset;
    uint32_t hunk_size;
    uint32_t unit_size;
    uint64_t hunk_count;
    trw_chd_hunk *hunks; // NULL, for a CD that has lost its map, until they are found without it
    bool has_lost_map;
    uint16_t crc_tables[8][256];
} trw_chd;

// Without any codec there are no checksums either.
static inline bool trw_chd_is_compressed(const trw_chd *chd)
{
    return *chd->codecs[0];
}

// Fails the task, saying why there is no map.
bool trw_chd_fail_for_map(trw_task *task, const trw_chd *chd);

// `name` is for the command that a refusal suggests. NULL on failure.
TRW_MUST_USE trw_chd *trw_chd_read(trw_task *task, const trw_source *stored, const char *name);

uint16_t trw_chd_crc(const trw_chd *chd, uint16_t crc, const uint8_t *data, size_t size);
enum { TRW_CHD_CRC_START = 0xFFFF };

#endif
