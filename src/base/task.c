#include "base/task.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct trw_cleanup {
    struct trw_cleanup *next;
    void (*release)(void *);
    void *thing;
} cleanup;

static const trowel_options default_options = {
    .limits =
        {
            .depth = 64,
            .members = 2000000,
            .pixels = (uint64_t)8192 * 8192,
            .vertices = 16000000,
            .unpacked = 2 * TRW_GIB,
            .memory = TRW_GIB,
        },
};

trowel_limits trw_limits_or_defaults(trowel_limits limits)
{
    const trowel_limits *usual = &default_options.limits;
    return (trowel_limits){
        .depth = limits.depth ? limits.depth : usual->depth,
        .members = limits.members ? limits.members : usual->members,
        .pixels = limits.pixels ? limits.pixels : usual->pixels,
        .vertices = limits.vertices ? limits.vertices : usual->vertices,
        .unpacked = limits.unpacked ? limits.unpacked : usual->unpacked,
        .memory = limits.memory ? limits.memory : usual->memory,
    };
}

trw_task trw_task_begin(const trw_task *parent)
{
    if (!parent)
        return (trw_task){.options = &default_options};
    return (trw_task){
        .options = parent->options,
        .pool = parent->pool,
        .cache = parent->cache,
        .building = parent->building,
        .trace = parent->trace,
        .disk = parent->disk,
    };
}

void trw_task_end(trw_task *task)
{
    for (cleanup *each = task->cleanups; each; each = each->next)
        each->release(each->thing);
    task->cleanups = NULL;
    task->notes = NULL;
    task->note_count = 0;
    trw_arena_free(&task->arena);
}

void trw_copy_notes(trw_task *to, const trw_task *from)
{
    for (const trw_note *note = from->notes; note; note = note->next)
        trw_add_note(to, note->status, note->text);
    if (from->note_count > TRW_MAX_NOTES)
        to->note_count += from->note_count - TRW_MAX_NOTES;
    if (to->unlisted_status == TROWEL_OK)
        to->unlisted_status = from->unlisted_status;
}

void trw_copy_system_notes(trw_task *to, const trw_task *from)
{
    for (const trw_note *note = from->notes; note; note = note->next) {
        if (note->status == TROWEL_SYSTEM)
            trw_add_note(to, note->status, note->text);
    }
}

bool trw_task_abandon(trw_task *parent, trw_task *child)
{
    trw_copy_system_notes(parent, child);
    trw_task_end(child);
    if (child->status == TROWEL_NO_MEMORY || child->status == TROWEL_SYSTEM)
        trw_set_failure(parent, child->status, "%s", child->message);
    return trw_ok(child);
}

void trw_drop_notes(trw_task *task)
{
    task->notes = NULL;
    task->note_count = 0;
}

bool trw_task_join(trw_task *parent, trw_task *child)
{
    trw_copy_notes(parent, child);
    if (!trw_ok(child))
        trw_set_failure(parent, child->status, "%s", child->message);
    trw_task_end(child);
    return trw_ok(parent);
}

void trw_set_failure(trw_task *task, trowel_status status, const char *format, ...)
{
    if (!trw_ok(task))
        return;
    task->status = status;
    va_list values;
    va_start(values, format);
    vsnprintf(task->message, sizeof task->message, format, values);
    va_end(values);
}

bool trw_prefix_failure(trw_task *task, const char *format, ...)
{
    if (trw_ok(task))
        return true;
    char culprit[TRW_MESSAGE_SIZE / 2];
    va_list values;
    va_start(values, format);
    vsnprintf(culprit, sizeof culprit, format, values);
    va_end(values);

    char joined[2 * TRW_MESSAGE_SIZE] = "";
    snprintf(joined, sizeof joined, "%s: %s", culprit, task->message);
    memcpy(task->message, joined, sizeof task->message - 1);
    return false;
}

void trw_add_note(trw_task *task, trowel_status status, const char *text)
{
    if (task->note_count >= TRW_MAX_NOTES) {
        task->note_count++;
        if (task->unlisted_status == TROWEL_OK)
            task->unlisted_status = status;
        return;
    }
    trw_note **end = &task->notes;
    for (; *end; end = &(*end)->next) {
        if ((*end)->status == status && strcmp((*end)->text, text) == 0)
            return;
    }
    size_t size = strlen(text) + 1;
    trw_note *note = trw_arena_allocate(&task->arena, sizeof *note + size);
    if (!note) {
        trw_set_failure(task, TROWEL_NO_MEMORY, "out of memory");
        return;
    }
    note->next = NULL;
    note->status = status;
    memcpy(note->text, text, size);
    *end = note;
    task->note_count++;
}

void trw_warn(trw_task *task, const char *format, ...)
{
    char text[2 * TRW_MESSAGE_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    trw_add_note(task, TROWEL_OK, text);
}

bool trw_clear_failure(trw_task *task)
{
    if (task->status != TROWEL_NO_MEMORY)
        task->status = TROWEL_OK;
    return trw_ok(task);
}

static bool turn_into_note(trw_task *task, trowel_status status)
{
    if (!trw_ok(task) && trw_clear_failure(task))
        trw_add_note(task, status, task->message);
    return trw_ok(task);
}

bool trw_report_and_continue(trw_task *task)
{
    return turn_into_note(task, task->status);
}

bool trw_warn_and_continue(trw_task *task)
{
    return turn_into_note(task, task->status == TROWEL_SYSTEM ? TROWEL_SYSTEM : TROWEL_OK);
}

bool trw_clear_damage(trw_task *task)
{
    return task->status == TROWEL_SYSTEM ? trw_report_and_continue(task) : trw_clear_failure(task);
}

bool trw_within_limit(trw_task *task, trw_limit limit, uint64_t amount)
{
    const trowel_limits *limits = &task->options->limits;
    const struct {
        uint64_t most;
        const char *what, *option;
    } rules[] = {
        [TRW_LIMIT_DEPTH] = {limits->depth, "levels of nesting", "depth"},
        [TRW_LIMIT_MEMBERS] = {limits->members, "members", "members"},
        [TRW_LIMIT_PIXELS] = {limits->pixels, "pixels", "pixels"},
        [TRW_LIMIT_VERTICES] = {limits->vertices, "vertices", "vertices"},
        [TRW_LIMIT_UNPACKED] = {limits->unpacked, "unpacked bytes", "unpacked"},
        [TRW_LIMIT_MEMORY] = {limits->memory, "bytes of memory", "memory"},
    };
    if (amount <= rules[limit].most)
        return trw_ok(task);
    return trw_fail(task, TROWEL_OVER_LIMIT,
                    "%" PRIu64 " %s are past the limit of %" PRIu64
                    "; if the file is sound, raise it with --max-%s",
                    amount, rules[limit].what, rules[limit].most, rules[limit].option);
}

void *trw_reallocate(trw_task *task, void *old, size_t old_size, uint64_t new_size)
{
    uint64_t others = task->arena.used - old_size;
    uint64_t total = new_size > UINT64_MAX - others ? UINT64_MAX : others + new_size;
    if (!trw_ok(task))
        return NULL;
    if (total > task->options->limits.memory && !trw_within_limit(task, TRW_LIMIT_MEMORY, total))
        return NULL;
    void *memory = new_size <= PTRDIFF_MAX
                       ? trw_arena_grow(&task->arena, old, old_size, (size_t)new_size)
                       : NULL;
    if (!memory)
        trw_set_failure(task, TROWEL_NO_MEMORY, "out of memory");
    return memory;
}

void *trw_allocate_raw(trw_task *task, uint64_t size)
{
    return trw_reallocate(task, NULL, 0, size);
}

void *trw_allocate(trw_task *task, uint64_t count, size_t size)
{
    uint64_t total = trw_saturating_product(count, size);
    void *memory = trw_allocate_raw(task, total);
    return memory ? memset(memory, 0, (size_t)total) : NULL;
}

void *trw_copy(trw_task *task, const void *data, size_t size)
{
    void *memory = trw_allocate_raw(task, size);
    return memory && size ? memcpy(memory, data, size) : memory;
}

const char *trw_copy_text(trw_task *task, const char *text, size_t length)
{
    char *copy = trw_allocate_raw(task, (uint64_t)length + 1);
    if (!copy)
        return "";
    memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

const char *trw_format_text_v(trw_task *task, const char *format, va_list values)
{
    char brief[256]; // most text fits, and is then formatted only once
    va_list again;
    va_copy(again, values);
    size_t size = (size_t)vsnprintf(brief, sizeof brief, format, again) + 1;
    va_end(again);
    if (size > 0 && size <= sizeof brief)
        return trw_copy_text(task, brief, size - 1);
    char *text = size ? trw_allocate_raw(task, size) : NULL;
    if (!text)
        return "";
    vsnprintf(text, size, format, values);
    return text;
}

const char *trw_format_text(trw_task *task, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const char *text = trw_format_text_v(task, format, values);
    va_end(values);
    return text;
}

bool trw_defer(trw_task *task, void (*release)(void *), void *thing)
{
    cleanup *added = trw_allocate_raw(task, sizeof *added);
    if (!added) {
        release(thing);
        return false;
    }
    *added = (cleanup){task->cleanups, release, thing};
    task->cleanups = added;
    return true;
}

bool trw_make_capacity(trw_task *task, void *items_pointer, uint64_t total, size_t *capacity,
                       size_t item_size)
{
    if (*capacity > 0 && total <= *capacity)
        return true;
    // The pointer is copied as bytes because its type differs from list to list.
    void *items;
    memcpy(&items, items_pointer, sizeof items);
    uint64_t larger = TRW_MAX(total, *capacity ? 2 * (uint64_t)*capacity : 4);
    items = trw_reallocate(task, items, *capacity * item_size,
                           trw_saturating_product(larger, item_size));
    if (!items)
        return false;
    memcpy(items_pointer, &items, sizeof items);
    *capacity = (size_t)larger;
    return true;
}

bool trw_make_room(trw_task *task, void *items_pointer, size_t count, size_t *capacity,
                   size_t item_size)
{
    if (!trw_make_capacity(task, items_pointer, count + 1, capacity, item_size))
        return false;
    uint8_t *items;
    memcpy(&items, items_pointer, sizeof items);
    memset(items + count * item_size, 0, item_size);
    return true;
}
