// What is known of an open DAT archive, and the rules of its tables.

#ifndef TRW_FORMAT_PLATINUM_DAT_LAYOUT_H
#define TRW_FORMAT_PLATINUM_DAT_LAYOUT_H

#include "tree/node.h"

enum {
    TRW_DAT_HEADER_SIZE = 32,
    TRW_DAT_EXTENSION_SIZE = 4,
    TRW_DAT_HASH_HEADER_SIZE = 16,
    TRW_DAT_HASH_BITS = 31,
    TRW_DAT_MIN_ALIGNMENT = 16,
};

// One file of the pair.
typedef struct trw_dat_half {
    const trw_node *node;
    const trw_source *source;
    bool big_endian;
    size_t first_entry;
    uint32_t count;
    uint32_t offsets_at;
    uint32_t sizes_at;
    uint32_t hashes_at;
} trw_dat_half;

// The state of an open archive. The DAT comes first.
typedef struct trw_dat {
    trw_dat_half halves[2];
    size_t half_count;
} trw_dat;

uint32_t trw_dat_hash(const char *name);
// The game starts such a member on a page, and the member after it too.
bool trw_dat_is_paged(const char *name);

#endif
