// A zip file's central directory, with the 64-bit extension, and the way back into it.

#ifndef TRW_FORMAT_ZIP_ZIP_H
#define TRW_FORMAT_ZIP_ZIP_H

#include "tree/format.h"

enum {
    TRW_ZIP_STORED = 0,
    TRW_ZIP_DEFLATE = 8,
    TRW_ZIP_ZSTD = 93,
    TRW_ZIP_LARGEST_LOADED = 32 << 20, // a PlayStation 2's RAM; larger members go in pieces
};

// A number, and where it is stored: in 32 bits, or else in the extension.
typedef struct trw_zip_number {
    uint64_t value;
    uint64_t offset;
    size_t size;
} trw_zip_number;

typedef struct trw_zip_member {
    const char *name;
    uint64_t record; // the offset of all this, in the directory
    uint16_t flags;
    uint16_t method;
    uint32_t crc;
    trw_zip_number packed_size;
    trw_zip_number size;
    trw_zip_number header; // the offset of its local header
} trw_zip_member;

typedef struct trw_zip {
    TRW_LIST(trw_zip_member) members; // folders too
    TRW_LIST(trw_zip_number) offsets; // those in the end records
} trw_zip;

TRW_MUST_USE bool trw_zip_read(trw_task *task, const trw_source *source, trw_zip *zip);

// Where its packed bytes start, which only its local header tells.
uint64_t trw_zip_find_data(trw_task *task, const trw_source *source, const trw_zip_member *member);

// ---- zip_write.c ----

uint32_t trw_zip_crc(trw_task *task, const trw_source *bytes);
bool trw_zip_rebuild(trw_task *task, const trw_file *file, const trw_edits *edits);

#endif
