// Use this, never qsort, which leaves equal items in another order on each system.

#ifndef TRW_BASE_SORT_H
#define TRW_BASE_SORT_H

#include "base/basics.h"

// Equal items keep their order. `items` may be NULL if there are none.
void trw_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

#endif
