#include "base/arena.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

// A sanitizer sees an overrun only between blocks, so under one nothing shares a block.
#ifdef TRW_SANITIZED
enum { OWN_BLOCK_FROM = 0 };
#else
enum { OWN_BLOCK_FROM = 2048 };
#endif
// Many tasks hold only a few bytes, and some of those last as long as the session.
enum { FIRST_SHARED_SIZE = 512, MOST_SHARED_SIZE = 8192 };

typedef struct trw_arena_block {
    struct trw_arena_block *next;
    struct trw_arena_block *previous;
    max_align_t data[];
} block;

static bool has_own_block(size_t size)
{
    return size + 1 > OWN_BLOCK_FROM;
}

static void link_block(trw_arena *arena, block *added)
{
    *(added->previous ? &added->previous->next : &arena->blocks) = added;
    if (added->next)
        added->next->previous = added;
}

static void *add_block(trw_arena *arena, size_t size)
{
    block *added = malloc(sizeof(block) + size);
    if (!added)
        return NULL;
    added->next = arena->blocks;
    added->previous = NULL;
    link_block(arena, added);
    arena->used += size;
    return added->data;
}

void *trw_arena_allocate(trw_arena *arena, size_t size)
{
    if (size > PTRDIFF_MAX - sizeof(block))
        return NULL;
    if (has_own_block(size))
        return add_block(arena, size);

    size = (size_t)trw_align_up(TRW_MAX(size, 1), alignof(max_align_t));
    if (size > arena->spare_size) {
        size_t room =
            arena->spare || size > FIRST_SHARED_SIZE ? MOST_SHARED_SIZE : FIRST_SHARED_SIZE;
        uint8_t *shared = add_block(arena, room);
        if (!shared)
            return NULL;
        arena->spare = shared;
        arena->spare_size = room;
    }
    void *memory = arena->spare;
    arena->spare += size;
    arena->spare_size -= size;
    return memory;
}

void *trw_arena_grow(trw_arena *arena, void *old, size_t old_size, size_t new_size)
{
    if (!old || !has_own_block(old_size)) {
        void *memory = trw_arena_allocate(arena, new_size);
        return memory && old ? memcpy(memory, old, old_size) : memory;
    }
    if (new_size > PTRDIFF_MAX - sizeof(block))
        return NULL;
    block *moved = realloc((uint8_t *)old - offsetof(block, data), sizeof(block) + new_size);
    if (!moved)
        return NULL;
    link_block(arena, moved);
    arena->used += new_size - old_size;
    return moved->data;
}

void trw_arena_free(trw_arena *arena)
{
    for (block *each = arena->blocks, *next; each; each = next) {
        next = each->next;
        free(each);
    }
    *arena = (trw_arena){0};
}
