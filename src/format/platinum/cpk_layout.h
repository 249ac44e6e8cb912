// What is known of an open CPK archive.

#ifndef TRW_FORMAT_PLATINUM_CPK_LAYOUT_H
#define TRW_FORMAT_PLATINUM_CPK_LAYOUT_H

#include "format/platinum/utf_table.h"

enum { TRW_CPK_CHUNK_HEADER_SIZE = 16, TRW_CPK_HEADER_SIZE = 0x800 };

// With no names, the files are in two tables, whose sizes have 16 and 32 bits.
#define TRW_CPK_SMALL_FILES "DataL"
#define TRW_CPK_LARGE_FILES "DataH"

// The data of a member's entry: where the archive describes it.
typedef struct trw_cpk_row {
    const char *blob; // the column of `files` that holds its table, or NULL for `files` itself
    size_t number;
    uint64_t id;
    uint64_t offset; // of the member, even if it is empty
} trw_cpk_row;

// The state of an open archive.
typedef struct trw_cpk {
    trw_utf_table header;
    trw_utf_table files;
    bool has_names;
    uint64_t origin; // from which the files' offsets count
    uint64_t alignment;
} trw_cpk;

bool trw_cpk_read_chunk(trw_task *task, const trw_source *source, uint64_t offset, const char *tag,
                        trw_utf_table *table);

#endif
