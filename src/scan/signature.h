// Seeks several signatures in one pass over the bytes.

#ifndef TRW_SCAN_SIGNATURE_H
#define TRW_SCAN_SIGNATURE_H

#include "base/basics.h"

enum {
    TRW_SIGNATURE_SIZE = 4,
    TRW_MAX_SIGNATURES = 8,
    TRW_SEEK_STEP = 64,
};

// Four bytes, read as a little-endian word, match if (word & mask) == value.
typedef struct trw_signature {
    uint32_t value;
    uint32_t mask;
} trw_signature;

// All zeros is an empty set.
typedef struct trw_signatures {
    trw_signature items[TRW_MAX_SIGNATURES];
    size_t count;
    // For each half of each byte, and each value it can have: a bit for each signature that agrees.
    uint8_t by_nibble[2 * TRW_SIGNATURE_SIZE][16];
} trw_signatures;

void trw_signatures_add(trw_signatures *set, trw_signature signature);

// Writes the positions below `size` at which any signature matches, in order, and gives their
// count. `size` is a multiple of TRW_SEEK_STEP, three more bytes can be read, and `hits` has room
// for `size` positions.
typedef size_t trw_signature_search(const trw_signatures *set, const uint8_t *data, size_t size,
                                    uint32_t *hits);

// The seekers that this processor can run, fastest first, then NULL. They give the same results.
trw_signature_search *const *trw_seekers(void);

#endif
