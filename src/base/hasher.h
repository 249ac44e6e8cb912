// trw_hash, for sources of any size.

#ifndef TRW_BASE_HASHER_H
#define TRW_BASE_HASHER_H

#include "base/source.h"

// The same bytes as `content`, hashed as they are read, so that copying them hashes them for free.
// It is for one thread. NULL on failure.
TRW_MUST_USE const trw_source *trw_hashing_source(trw_task *task, const trw_source *content);
// The hash of such a source. Whatever has not been read in order is read now.
uint64_t trw_finish_hash(trw_task *task, const trw_source *hashing);

uint64_t trw_hash_source(trw_task *task, const trw_source *source);

#endif
