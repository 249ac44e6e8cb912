// What libarchive does not tell of a RAR member. It also skips the checksum of one that is stored.

#ifndef TRW_FORMAT_ARCHIVE_RAR_HEADERS_H
#define TRW_FORMAT_ARCHIVE_RAR_HEADERS_H

#include "base/source.h"

typedef struct trw_rar_header {
    bool has_crc;
    uint32_t crc;      // of the unpacked bytes
    bool is_split;     // between this file and another volume
    bool is_encrypted; // told only for version 5
} trw_rar_header;

// The next member's, from *position, which starts at 0. Damage is left for libarchive to tell of.
trw_rar_header trw_next_rar_header(trw_task *task, const trw_source *rar, uint64_t *position);

#endif
