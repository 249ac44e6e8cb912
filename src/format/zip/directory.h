// A zip file's central directory, with the 64-bit extension.

#ifndef TRW_FORMAT_ZIP_DIRECTORY_H
#define TRW_FORMAT_ZIP_DIRECTORY_H

#include "base/reader.h"

enum {
    TRW_ZIP_STORED = 0,
    TRW_ZIP_DEFLATE = 8,
    TRW_ZIP_ZSTD = 93,
};

enum {
    TRW_ZIP_LOCAL_HEADER_SIZE = 30,
    TRW_ZIP_RECORD_SIZE = 46,
    TRW_ZIP_END_SIZE = 22,
    TRW_ZIP64_END_SIZE = 56,
    TRW_ZIP64_TAG = 1, // of the extra field with 64-bit numbers
};

typedef struct trw_zip_member {
    const char *name;
    const char *unicode_name; // from an extra field, or NULL
    trw_bytes record;         // all this, as the directory has it
    uint16_t flags;
    uint16_t method;
    uint32_t crc;
    uint64_t packed_size;
    uint64_t size;
    uint64_t header; // where its local header lies in the file
} trw_zip_member;

typedef struct trw_zip {
    TRW_LIST(trw_zip_member) members; // folders too
    uint64_t origin;                  // of the stored offsets: the size of a program put in front
    uint64_t directory;
    uint64_t end_record;
    bool is_zip64;
} trw_zip;

// Where the end record lies. False, and no failure, if there is none.
bool trw_zip_find_end(trw_task *task, const trw_source *source, uint64_t *offset);
TRW_MUST_USE bool trw_zip_read(trw_task *task, const trw_source *source, trw_zip *zip);
// Always false.
bool trw_zip_refuse_split(trw_task *task);

// Where its packed bytes start, which only its local header tells.
uint64_t trw_zip_find_data(trw_task *task, const trw_source *source, const trw_zip_member *member);

#endif
