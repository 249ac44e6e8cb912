// DAT archives. A DTT is a second DAT of the same name, and the two are listed as one.

#ifndef TRW_FORMAT_PLATINUM_DAT_H
#define TRW_FORMAT_PLATINUM_DAT_H

#include "format/platinum/platinum.h"

enum { TRW_DAT_HEADER_SIZE = 32 };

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

// Whether these first 12 bytes are surely an archive's.
bool trw_is_dat_header(const uint8_t *start);

// The DTT of a DAT or the other way round, or NULL.
const trw_node *trw_dat_other_half(trw_task *task, const trw_node *node);

#endif
