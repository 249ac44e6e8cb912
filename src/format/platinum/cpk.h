// CRI Middleware's CPK archives, in which the game ships.

#ifndef TRW_FORMAT_PLATINUM_CPK_H
#define TRW_FORMAT_PLATINUM_CPK_H

#include "format/platinum/platinum.h"
#include "format/platinum/utf_table.h"

// The data of a member's entry: where the archive describes it.
typedef struct trw_cpk_row {
    const char *blob; // the column of `files` that holds its table, or NULL for `files` itself
    size_t number;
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

// For trw_format.unpack: a CRILAYLA member, which is unpacked only once more than its first bytes
// are read. Those hold the whole directory of a DTT, so finding its members costs nothing.
const trw_source *trw_unpack_on_demand(trw_task *task, const trw_file *file,
                                       const trw_entry *member);

bool trw_cpk_rebuild(trw_task *task, const trw_file *file, const trw_edits *edits);

#endif
