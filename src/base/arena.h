// Memory that is freed all at once. Code reaches it through a task: see trw_new and trw_push.

#ifndef TRW_BASE_ARENA_H
#define TRW_BASE_ARENA_H

#include "base/basics.h"

typedef struct trw_arena {
    struct trw_arena_block *blocks;
    uint8_t *spare; // the unused end of the block that small allocations share
    size_t spare_size;
    uint64_t used;
} trw_arena;

// The memory is not cleared. Both return NULL when the system has none.
TRW_MUST_USE void *trw_arena_allocate(trw_arena *arena, size_t size);
TRW_MUST_USE void *trw_arena_grow(trw_arena *arena, void *old, size_t old_size, size_t new_size);
void trw_arena_free(trw_arena *arena);

#endif
