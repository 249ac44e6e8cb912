// The table of The Mark of Kri's WAD. It has no magic number and stores no offsets, so only its
// sums and its names' hashes can vouch for it.

#ifndef TRW_FORMAT_KRI_WAD_TABLE_H
#define TRW_FORMAT_KRI_WAD_TABLE_H

#include "base/reader.h"

enum { TRW_WAD_RECORD_SIZE = 16, TRW_WAD_SECTOR_SIZE = 2048 };

typedef struct trw_wad_member {
    uint32_t hash;
    uint32_t size;
    uint64_t offset;
    const char *name; // NULL if there is none
} trw_wad_member;

typedef struct trw_wad {
    trw_wad_member *members;
    uint32_t count;
    bool is_padded; // each member starts on a sector; otherwise only the first does
    bool has_directory;
    uint32_t true_hashes; // of the names in it
    uint64_t end;         // of the last member
} trw_wad;

// Fails unless the sizes add up to the file's, or a name matches its hash.
TRW_MUST_USE bool trw_wad_read(trw_task *task, const trw_source *source, trw_wad *wad);

static inline uint64_t trw_wad_size_field(uint64_t member)
{
    return 8 + member * TRW_WAD_RECORD_SIZE;
}

#endif
