// Sorting, and searching what is sorted. qsort leaves equal items in another order on each system.

#ifndef TRW_BASE_SORT_H
#define TRW_BASE_SORT_H

#include "base/basics.h"

// Equal items keep their order. `items` may be NULL if there are none.
void trw_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

// In a list that is sorted by an unsigned member of 32 or 64 bits: the index of the first item in
// which that is `value` or more, or else the list's count.
#define trw_first_from(list, member, value)                                                        \
    ((list)->count ? trw_count_below(&(list)->items->member, sizeof(list)->items->member,          \
                                     sizeof *(list)->items, (list)->count, value)                  \
                   : 0)

static inline size_t trw_count_below(const void *keys, size_t key_size, size_t stride, size_t count,
                                     uint64_t value)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const void *key = (const uint8_t *)keys + middle * stride;
        if ((key_size == sizeof(uint64_t) ? *(const uint64_t *)key : *(const uint32_t *)key) <
            value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

#endif
