// Padding of any size, which costs no memory.

#ifndef TRW_TREE_FILL_H
#define TRW_TREE_FILL_H

#include "base/source.h"

// These give NULL on failure.
TRW_MUST_USE const trw_source *trw_filled_source(trw_task *task, uint8_t byte, uint64_t size);
// `bytes`, and then zeros up to `size`.
TRW_MUST_USE const trw_source *trw_padded_source(trw_task *task, const trw_source *bytes,
                                                 uint64_t size);

#endif
