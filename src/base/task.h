// A task is one piece of work on one thread: its memory, its first failure and its warnings.
//
// A failure sticks. Later reads give zeros and later allocations NULL, so code checks once, where
// it matters. Whatever a task allocated or was lent is released when it ends.

#ifndef TRW_BASE_TASK_H
#define TRW_BASE_TASK_H

#include <stdarg.h>

#include "base/arena.h"
#include "trowel.h"

enum {
    TRW_MESSAGE_SIZE = 512,
    TRW_MAX_NOTES = 40, // beyond this they are only counted
};

// A warning, or a failure that the work went on from.
typedef struct trw_note {
    struct trw_note *next;
    trowel_status status; // TROWEL_OK for a warning
    char text[];
} trw_note;

// Hears each field that readers take from one source.
typedef struct trw_trace {
    const struct trw_source *source;
    void (*field)(void *context, const trowel_field *field);
    void *context;
} trw_trace;

struct trw_task {
    // Inherited from the parent.
    const trowel_options *options; // with every limit filled in
    struct trw_pool *pool;         // NULL runs everything on this thread
    struct trw_cache *cache;
    struct trw_cache_entry *building; // the cached value that this work is for
    const trw_trace *trace;
    const struct trw_disk *disk; // NULL is the system's

    trw_arena arena;
    unsigned open_files;
    struct trw_cleanup *cleanups;
    trw_note *notes;
    size_t note_count;
    trowel_status unlisted_status; // the first failure among the notes that were only counted
    trowel_status status;
    char message[TRW_MESSAGE_SIZE];
};

// A NULL parent gives a task with the default options, no pool and no cache.
trw_task trw_task_begin(const trw_task *parent);
void trw_task_end(trw_task *task);
void trw_copy_notes(trw_task *to, const trw_task *from);
void trw_copy_system_notes(trw_task *to, const trw_task *from); // only what could not be read
// Ends a child, and hands its notes and failure to the parent. Returns whether the parent is ok.
bool trw_task_join(trw_task *parent, trw_task *child);
// Ends a child that was only an attempt. The parent hears only of a lack of memory and of what the
// system could not read. Returns whether the child was ok.
bool trw_task_abandon(trw_task *parent, trw_task *child);
void trw_drop_notes(trw_task *task);

trowel_limits trw_limits_or_defaults(trowel_limits limits);

// ---- Failures and warnings. Messages start in lower case and have no full stop. ----

static inline bool trw_ok(const trw_task *task)
{
    return task->status == TROWEL_OK;
}

void trw_set_failure(trw_task *task, trowel_status status, const char *format, ...)
    TRW_PRINTF(3, 4);
static inline bool trw_false(void)
{
    return false;
}
// `return trw_fail(task, TROWEL_BROKEN, "...")`: always false. The first failure is kept.
#define trw_fail(task, status, ...) (trw_set_failure(task, status, __VA_ARGS__), trw_false())

// Puts "texture 3: " in front of the failure's message, if there is one. Returns trw_ok.
bool trw_prefix_failure(trw_task *task, const char *format, ...) TRW_PRINTF(2, 3);

void trw_warn(trw_task *task, const char *format, ...) TRW_PRINTF(2, 3);
void trw_add_note(trw_task *task, trowel_status status, const char *text);

// Ways to go on from a failure. None of them clears a lack of memory. All return trw_ok.
bool trw_report_and_continue(trw_task *task); // it is reported, and the run ends with status 1
bool trw_clear_failure(trw_task *task);       // it was only an attempt
// For what the work can do without. A file that the system cannot read is skipped instead.
bool trw_warn_and_continue(trw_task *task); // it is reported as a warning
bool trw_clear_damage(trw_task *task);      // whoever is asked for that file will report it

typedef enum trw_limit {
    TRW_LIMIT_DEPTH,
    TRW_LIMIT_MEMBERS,
    TRW_LIMIT_PIXELS,
    TRW_LIMIT_VERTICES,
    TRW_LIMIT_UNPACKED,
    TRW_LIMIT_MEMORY,
} trw_limit;

// Fails, naming the option that raises the limit, if `amount` is past it.
TRW_MUST_USE bool trw_within_limit(trw_task *task, trw_limit limit, uint64_t amount);

// ---- Memory. NULL means that the task has failed. ----

TRW_MUST_USE void *trw_allocate(trw_task *task, uint64_t count, size_t size); // cleared
TRW_MUST_USE void *trw_allocate_raw(trw_task *task, uint64_t size);           // not cleared
TRW_MUST_USE void *trw_reallocate(trw_task *task, void *old, size_t old_size, uint64_t new_size);
TRW_MUST_USE void *trw_copy(trw_task *task, const void *data, size_t size);
#define trw_new(task, type, count) ((type *)trw_allocate(task, count, sizeof(type)))

// Never NULL: a task that has failed gets "".
const char *trw_copy_text(trw_task *task, const char *text, size_t length);
const char *trw_format_text(trw_task *task, const char *format, ...) TRW_PRINTF(2, 3);
const char *trw_format_text_v(trw_task *task, const char *format, va_list values) TRW_PRINTF(2, 0);

// Calls release(thing) when the task ends, last first; or at once, if that cannot be arranged.
TRW_MUST_USE bool trw_defer(trw_task *task, void (*release)(void *), void *thing);

// ---- Growing arrays. A push may move the items, so keep indices rather than pointers. ----

#define TRW_LIST(type)                                                                             \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

// Appends a cleared item and gives its address, or NULL.
#define trw_push(task, list)                                                                       \
    (trw_make_room(task, &(list)->items, (list)->count, &(list)->capacity, sizeof *(list)->items)  \
         ? &(list)->items[(list)->count++]                                                         \
         : NULL)

// Appends a value, and gives whether it could: trw_append(task, &list, (point){1, 2}).
#define trw_append(task, list, ...)                                                                \
    (trw_make_room(task, &(list)->items, (list)->count, &(list)->capacity, sizeof *(list)->items)  \
         ? ((list)->items[(list)->count] = (__VA_ARGS__), (list)->count++, trw_ok(task))           \
         : trw_false())

// Makes room for `total` items, which the caller fills in and counts. The items are never NULL
// then.
#define trw_reserve(task, list, total)                                                             \
    trw_make_capacity(task, &(list)->items, total, &(list)->capacity, sizeof *(list)->items)

bool trw_make_capacity(trw_task *task, void *items_pointer, uint64_t total, size_t *capacity,
                       size_t item_size);
bool trw_make_room(trw_task *task, void *items_pointer, size_t count, size_t *capacity,
                   size_t item_size);

#endif
