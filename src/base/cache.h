// Values that are built once, shared between threads, and dropped when memory is needed: open
// files, unpacked members, compressed textures, indexes.

#ifndef TRW_BASE_CACHE_H
#define TRW_BASE_CACHE_H

#include "base/task.h"

typedef struct trw_cache trw_cache;

// One static object for each kind of value; its address is part of the key.
typedef struct trw_cached_kind {
    // Builds the value in a task of its own, which lasts as long as the value does.
    const void *(*build)(trw_task *task, const void *subject, uint64_t detail);
    bool is_kept; // for the whole session: small, and costly to build again
} trw_cached_kind;

// A cache that lasts as long as the task.
TRW_MUST_USE trw_cache *trw_cache_create(trw_task *task);

// The value, lent until `task` ends; or NULL, with the builder's failure. In a session, `subject`
// is the node that the value comes from. The builder's notes stay with its task.
TRW_MUST_USE const void *trw_cached(trw_task *task, const trw_cached_kind *kind,
                                    const void *subject, uint64_t detail);

// Drops a value now, unless it is in use, so that the next one reuses its memory.
void trw_cache_forget(trw_cache *cache, const trw_cached_kind *kind, const void *subject,
                      uint64_t detail);
// Drops the idle values that are unlikely to be wanted again, unless the cache is small anyway.
void trw_cache_drop_idle(trw_cache *cache,
                         bool (*is_spent)(const void *subject, const void *context),
                         const void *context);

#endif
