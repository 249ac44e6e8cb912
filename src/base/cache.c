#include "base/cache.h"

#include <stdlib.h>

#include "base/map.h"
#include "base/threads.h"

enum {
    BUDGET = TRW_CACHE_MIB << 20,
    NEGLIGIBLE = 4 << 20,
    MIN_CHARGE = 16 << 10,      // bounds the number of entries
    OPEN_FILE_CHARGE = 1 << 20, // and this the number of file descriptors
    ALWAYS_IDLE = 4,            // so that values in use cannot crowd out all the others
    BUCKET_COUNT = 2 * BUDGET / MIN_CHARGE,
};

typedef struct key {
    const trw_cached_kind *kind;
    const void *subject;
    uint64_t detail;
} key;

typedef struct trw_cache_entry {
    trw_cache *cache;
    key key;
    struct trw_cache_entry *next_in_bucket;
    struct trw_cache_entry *older, *newer; // while idle
    struct trw_cache_entry *next_kept;
    size_t users;
    uint64_t charge;
    bool is_built;
    bool is_listed;
    const void *value;
    trw_task task;
} entry;

// One unbuilt entry waiting for another.
typedef struct need {
    struct need *next;
    const entry *waiter;
    const entry *wanted;
} need;

struct trw_cache {
    trw_lock lock;
    entry *oldest, *newest;
    entry *kept;
    need *needs;
    size_t idle_count;
    uint64_t charge;
    bool is_trimming;
    bool is_closing;
    entry *buckets[BUCKET_COUNT];
};

static entry **find(trw_cache *cache, key sought)
{
    const uint64_t parts[] = {(uintptr_t)sought.kind, (uintptr_t)sought.subject, sought.detail};
    entry **link = &cache->buckets[trw_hash(parts, sizeof parts) % BUCKET_COUNT];
    while (*link && ((*link)->key.kind != sought.kind || (*link)->key.subject != sought.subject ||
                     (*link)->key.detail != sought.detail))
        link = &(*link)->next_in_bucket;
    return link;
}

static void unlist(entry *listed)
{
    if (listed->is_listed)
        *find(listed->cache, listed->key) = listed->next_in_bucket;
    listed->is_listed = false;
}

static void make_idle(entry *unused)
{
    trw_cache *cache = unused->cache;
    unused->older = cache->newest;
    unused->newer = NULL;
    *(cache->newest ? &cache->newest->newer : &cache->oldest) = unused;
    cache->newest = unused;
    cache->idle_count++;
}

static void wake(trw_cache *cache, entry *idle)
{
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it does not know that the list's two ways agree
    *(idle == cache->oldest ? &cache->oldest : &idle->older->newer) = idle->newer;
    *(idle == cache->newest ? &cache->newest : &idle->newer->older) = idle->older;
    cache->idle_count--;
}

// Lets go of the lock meanwhile, because ending the task gives back what the value borrowed.
static void destroy(entry *unused)
{
    trw_cache *cache = unused->cache;
    unlist(unused);
    cache->charge -= unused->charge;
    trw_lock_release(&cache->lock);
    trw_task_end(&unused->task);
    free(unused);
    trw_lock_acquire(&cache->lock);
}

static void trim(trw_cache *cache)
{
    if (cache->is_trimming)
        return;
    cache->is_trimming = true;
    while (cache->oldest &&
           (cache->is_closing || (cache->charge > BUDGET && cache->idle_count > ALWAYS_IDLE))) {
        entry *oldest = cache->oldest;
        wake(cache, oldest);
        destroy(oldest);
    }
    cache->is_trimming = false;
}

static void give_back(void *argument)
{
    entry *lent = argument;
    trw_cache *cache = lent->cache;
    trw_lock_acquire(&cache->lock);
    if (--lent->users == 0) {
        if (lent->is_listed)
            make_idle(lent);
        else
            destroy(lent);
    }
    trim(cache);
    trw_lock_release(&cache->lock);
}

static void close_cache(void *argument)
{
    trw_cache *cache = argument;
    cache->is_closing = true;
    for (entry *each = cache->kept, *next; each; each = next) {
        next = each->next_kept;
        give_back(each);
    }
    trw_lock_acquire(&cache->lock);
    trim(cache);
    trw_lock_release(&cache->lock);
}

trw_cache *trw_cache_create(trw_task *task)
{
    trw_cache *cache = trw_new(task, trw_cache, 1);
    if (!cache)
        return NULL;
    cache->lock = TRW_LOCK_INIT;
    return trw_defer(task, close_cache, cache) ? cache : NULL;
}

static bool waits_for(const trw_cache *cache, const entry *waiter, const entry *wanted)
{
    for (const need *each = cache->needs; each && waiter != wanted; each = each->next) {
        if (each->waiter == waiter && waits_for(cache, each->wanted, wanted))
            return true;
    }
    return waiter == wanted;
}

// Whether another try would fail too, so that a damaged file is parsed only once.
static bool is_lasting(trowel_status status)
{
    return status == TROWEL_OK || status == TROWEL_BROKEN || status == TROWEL_UNSUPPORTED ||
           status == TROWEL_OVER_LIMIT;
}

static void build(const trw_task *asker, entry *added)
{
    trw_cache *cache = added->cache;
    trw_task *task = &added->task;
    trw_lock_release(&cache->lock);
    *task = trw_task_begin(asker);
    task->building = added;
    task->trace = NULL;
    added->value = added->key.kind->build(task, added->key.subject, added->key.detail);
    if (!trw_ok(task))
        trw_task_end(task);
    trw_lock_acquire(&cache->lock);

    added->is_built = true;
    if (!is_lasting(task->status))
        unlist(added);
    if (added->key.kind->is_kept && added->is_listed) {
        added->users++;
        added->next_kept = cache->kept;
        cache->kept = added;
    } else {
        added->charge =
            TRW_MAX(task->arena.used, MIN_CHARGE) + (uint64_t)task->open_files * OPEN_FILE_CHARGE;
        cache->charge += added->charge;
    }
    trw_lock_wake_all(&cache->lock);
}

static void see_built(const trw_task *task, entry *wanted, bool is_new)
{
    trw_cache *cache = wanted->cache;
    need own = {cache->needs, task->building, wanted};
    cache->needs = &own;
    if (is_new)
        build(task, wanted);
    while (!wanted->is_built)
        trw_lock_wait(&cache->lock);
    need **link = &cache->needs;
    while (*link != &own)
        link = &(*link)->next;
    *link = own.next;
}

static entry *borrow(trw_task *task, key sought)
{
    entry **link = find(task->cache, sought);
    entry *found = *link;
    bool is_new = !found;
    if (is_new) {
        found = malloc(sizeof *found);
        if (!found) {
            trw_set_failure(task, TROWEL_NO_MEMORY, "out of memory");
            return NULL;
        }
        *found = (entry){.cache = task->cache, .key = sought, .is_listed = true};
        *link = found;
    } else if (!found->is_built && waits_for(task->cache, found, task->building)) {
        trw_set_failure(task, TROWEL_NOT_FOUND, "it depends on itself");
        return NULL;
    } else if (found->users == 0) {
        wake(task->cache, found);
    }
    found->users++;
    if (!found->is_built)
        see_built(task, found, is_new);
    return found;
}

const void *trw_cached(trw_task *task, const trw_cached_kind *kind, const void *subject,
                       uint64_t detail)
{
    if (!trw_ok(task))
        return NULL;
    trw_lock_acquire(&task->cache->lock);
    entry *lent = borrow(task, (key){kind, subject, detail});
    trw_lock_release(&task->cache->lock);
    if (!lent)
        return NULL;
    if (!trw_ok(&lent->task)) {
        trw_set_failure(task, lent->task.status, "%s", lent->task.message);
        give_back(lent);
        return NULL;
    }
    return trw_defer(task, give_back, lent) ? lent->value : NULL;
}

void trw_cache_forget(trw_cache *cache, const trw_cached_kind *kind, const void *subject,
                      uint64_t detail)
{
    trw_lock_acquire(&cache->lock);
    entry *found = *find(cache, (key){kind, subject, detail});
    if (found && found->users == 0) {
        wake(cache, found);
        destroy(found);
    }
    trw_lock_release(&cache->lock);
}

void trw_cache_drop_idle(trw_cache *cache,
                         bool (*is_spent)(const void *subject, const void *context),
                         const void *context)
{
    trw_lock_acquire(&cache->lock);
    for (entry *each = cache->newest; each && cache->charge > NEGLIGIBLE;) {
        if (is_spent(each->key.subject, context)) {
            wake(cache, each);
            destroy(each);
            each = cache->newest; // what it had borrowed is idle now
        } else {
            each = each->older;
        }
    }
    trw_lock_release(&cache->lock);
}
