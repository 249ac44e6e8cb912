// A zip file's central directory, with the 64-bit extension.

#ifndef TRW_FORMAT_ZIP_DIRECTORY_H
#define TRW_FORMAT_ZIP_DIRECTORY_H

#include "base/reader.h"

typedef struct trw_zip_member {
    const char *name;
    uint16_t method;
    bool is_encrypted;
    uint32_t crc;
    uint64_t packed_size;
    uint64_t size;
    uint64_t header; // the offset of its local header
} trw_zip_member;

typedef TRW_LIST(trw_zip_member) trw_zip_members;

// Folders are left out.
TRW_MUST_USE bool trw_zip_read_directory(trw_task *task, const trw_source *source,
                                         trw_zip_members *members);

// Where its packed bytes start, which only its local header tells.
uint64_t trw_zip_find_data(trw_task *task, const trw_source *source, const trw_zip_member *member);

#endif
