#include "base/memory_disk.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/disk.h"
#include "base/map.h"
#include "base/path.h"
#include "base/threads.h"

// What a file holds. It is freed when no name and no handle leads to it.
typedef struct content {
    size_t users;
    const trw_source *source; // what was put, or else
    uint8_t *bytes;           // what was written
    size_t size, capacity;
} content;

typedef struct entry {
    trw_disk_item item; // a missing one hides what lies below
    const char *path;
    content *content;
    struct entry *first_child, *next;
} entry;

typedef struct memory_disk {
    trw_disk disk;
    const trw_disk *below;
    const char *current; // where relative paths start
    trw_lock lock;
    trw_task task;
    trw_map by_path;
    TRW_LIST(entry *) entries;
    int64_t clock; // counts changes, and stands for the time
    bool has_locked_folder;
} memory_disk;

static memory_disk *lock(const trw_disk *disk)
{
    memory_disk *self = (memory_disk *)disk;
    trw_lock_acquire(&self->lock);
    return self;
}

static int unlock(memory_disk *self, int error)
{
    if (!trw_ok(&self->task))
        error = ENOMEM;
    trw_lock_release(&self->lock);
    return error;
}

// ---- Entries. Paths are absolute here, and the disk is locked. ----

static uint64_t key_of(const char *path)
{
    return trw_hash(path, strlen(path));
}

static entry *find(const memory_disk *self, const char *path)
{
    size_t at = trw_map_get(&self->by_path, key_of(path));
    return at == TRW_ABSENT ? NULL : self->entries.items[at];
}

static trw_disk_item item_at(trw_task *task, const memory_disk *self, const char *path)
{
    const entry *own = find(self, path);
    if (!own)
        return self->below ? self->below->look(task, self->below, path) : (trw_disk_item){0};
    trw_disk_item item = own->item;
    if (own->content)
        item.size = own->content->source ? own->content->source->size : own->content->size;
    return item;
}

static void release(content *held)
{
    if (held && --held->users == 0) {
        free(held->bytes);
        free(held);
    }
}

// Makes the entry, and those of its folders. One that covers a file below takes its identity.
static entry *set(trw_task *task, memory_disk *self, const char *path, trw_disk_kind kind,
                  content *held)
{
    trw_task *memory = &self->task;
    entry *own = find(self, path);
    if (!own) {
        const char *above = trw_path_folder(task, path);
        bool is_root = strcmp(above, path) == 0;
        entry *folder = is_root ? NULL : find(self, above);
        if (!is_root && trw_ok(task) && (!folder || folder->item.kind != TRW_DISK_FOLDER))
            folder = set(task, self, above, TRW_DISK_FOLDER, NULL);
        trw_disk_item covered = item_at(task, self, path);
        own = trw_ok(task) ? trw_new(memory, entry, 1) : NULL;
        if (!own)
            return NULL;
        own->path = trw_copy_text(memory, path, strlen(path));
        own->item.name = trw_path_name(own->path);
        own->item.identity = covered.kind == TRW_DISK_MISSING ? key_of(path) : covered.identity;
        if (!trw_append(memory, &self->entries, own) ||
            !trw_map_set(memory, &self->by_path, key_of(path), self->entries.count - 1))
            return NULL;
        if (folder) {
            own->next = folder->first_child;
            folder->first_child = own;
        }
    }
    if (held)
        held->users++;
    release(own->content);
    own->content = held;
    own->item.kind = kind;
    own->item.modified = ++self->clock;
    return own;
}

static int require_folder(trw_task *task, const memory_disk *self, const char *path)
{
    trw_disk_kind kind = item_at(task, self, path).kind;
    return kind == TRW_DISK_FOLDER ? 0 : kind == TRW_DISK_MISSING ? ENOENT : ENOTDIR;
}

static int require_free(trw_task *task, const memory_disk *self, const char *path)
{
    return item_at(task, self, path).kind != TRW_DISK_MISSING
               ? EEXIST
               : require_folder(task, self, trw_path_folder(task, path));
}

static int list_entries(trw_task *task, const memory_disk *self, const char *path,
                        trw_disk_items *items)
{
    const entry *folder = find(self, path);
    trw_disk_items covered = {0};
    int error = require_folder(task, self, path);
    if (!error && self->below)
        error = self->below->list(task, self->below, path, &covered);
    if (error == ENOENT && folder && folder->item.kind == TRW_DISK_FOLDER)
        error = 0;
    for (size_t i = 0; i < covered.count; i++) {
        if (!folder || !find(self, trw_path_join(task, path, covered.items[i].name)))
            trw_append(task, items, covered.items[i]);
    }
    for (const entry *each = folder ? folder->first_child : NULL; each; each = each->next) {
        if (each->item.kind != TRW_DISK_MISSING)
            trw_append(task, items, item_at(task, self, each->path));
    }
    return error;
}

// ---- The table ----

static const char *absolute(trw_task *task, const trw_disk *disk, const char *path)
{
    return *path ? trw_path_absolute(task, ((const memory_disk *)disk)->current, path) : "";
}

static trw_disk_item look(trw_task *task, const trw_disk *disk, const char *path)
{
    memory_disk *self = lock(disk);
    trw_disk_item item = item_at(task, self, absolute(task, disk, path));
    unlock(self, 0);
    return item;
}

static int list(trw_task *task, const trw_disk *disk, const char *folder, trw_disk_items *items)
{
    memory_disk *self = lock(disk);
    return unlock(self, list_entries(task, self, absolute(task, disk, folder), items));
}

static int real_path(trw_task *task, const trw_disk *disk, const char *path, const char **real)
{
    const trw_disk *below = ((const memory_disk *)disk)->below;
    int error = below ? below->real_path(task, below, path, real) : ENOENT;
    if (error != ENOENT || look(task, disk, path).kind == TRW_DISK_MISSING)
        return error;
    *real = absolute(task, disk, path);
    return 0;
}

static int open_entry(trw_task *task, memory_disk *self, const char *path, trw_open_mode mode,
                      trw_handle *handle)
{
    const entry *own = find(self, path);
    content *held = own ? own->content : NULL;
    if (mode == TRW_OPEN_READ && !own && self->below)
        return self->below->open(task, self->below, path, mode, handle);
    if (mode == TRW_OPEN_READ && !held)
        return own && own->item.kind == TRW_DISK_FOLDER ? EISDIR : ENOENT;
    if (mode == TRW_OPEN_APPEND && held && held->source)
        return EROFS;
    if (!held || mode == TRW_OPEN_CREATE || mode == TRW_OPEN_SCRATCH) {
        int error = mode == TRW_OPEN_SCRATCH ? 0 : require_free(task, self, path);
        if (error)
            return error;
        held = calloc(1, sizeof *held);
        if (!held || (mode != TRW_OPEN_SCRATCH && !set(task, self, path, TRW_DISK_FILE, held))) {
            free(held);
            return ENOMEM;
        }
    }
    held->users++;
    *handle = (trw_handle){&self->disk, mode, .pointer = held, .source = held->source,
                           .size = held->source ? held->source->size : held->size};
    return 0;
}

static int open_file(trw_task *task, const trw_disk *disk, const char *path, trw_open_mode mode,
                     trw_handle *handle)
{
    memory_disk *self = lock(disk);
    if (mode != TRW_OPEN_LOCK)
        return unlock(self, open_entry(task, self, absolute(task, disk, path), mode, handle));
    while (self->has_locked_folder) // one lock serves for all folders
        trw_lock_wait(&self->lock);
    self->has_locked_folder = true;
    *handle = (trw_handle){.disk = disk, .mode = mode};
    return unlock(self, 0);
}

static int read_file(const trw_handle *handle, uint64_t offset, void *out, size_t *size)
{
    memory_disk *self = lock(handle->disk);
    const content *held = handle->pointer;
    *size = offset < held->size ? TRW_MIN(*size, held->size - (size_t)offset) : 0;
    if (*size)
        memcpy(out, held->bytes + offset, *size);
    return unlock(self, 0);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the table's signature
static int write_file(const trw_handle *handle, uint64_t offset, const void *data, size_t *size)
{
    memory_disk *self = lock(handle->disk);
    content *held = handle->pointer;
    uint64_t start = offset == TRW_AT_END ? held->size : offset;
    if (!trw_fits(start, *size, PTRDIFF_MAX))
        return unlock(self, ENOSPC);
    size_t end = (size_t)start + *size;
    if (end > held->capacity) {
        size_t larger = TRW_MAX(end, held->capacity + held->capacity / 2);
        uint8_t *bytes = realloc(held->bytes, larger);
        if (!bytes)
            return unlock(self, ENOMEM);
        held->bytes = bytes;
        held->capacity = larger;
    }
    memcpy(held->bytes + start, data, *size);
    held->size = TRW_MAX(held->size, end);
    return unlock(self, 0);
}

static int close_file(const trw_handle *handle, bool syncs)
{
    (void)syncs;
    memory_disk *self = lock(handle->disk);
    release(handle->pointer);
    if (handle->mode == TRW_OPEN_LOCK) {
        self->has_locked_folder = false;
        trw_lock_wake_all(&self->lock);
    }
    return unlock(self, 0);
}

static int make_folder(trw_task *task, const trw_disk *disk, const char *path)
{
    memory_disk *self = lock(disk);
    path = absolute(task, disk, path);
    int error = require_free(task, self, path);
    if (!error && !set(task, self, path, TRW_DISK_FOLDER, NULL))
        error = ENOMEM;
    return unlock(self, error);
}

static int check_writable(trw_task *task, const trw_disk *disk, const char *folder)
{
    memory_disk *self = lock(disk);
    return unlock(self, require_folder(task, self, absolute(task, disk, folder)));
}

static int rename_file(trw_task *task, const trw_disk *disk, const char *from, const char *to,
                       bool syncs)
{
    (void)syncs;
    memory_disk *self = lock(disk);
    const entry *old = find(self, absolute(task, disk, from));
    if (!old || !old->content)
        return unlock(self, ENOENT);
    bool is_moved = set(task, self, absolute(task, disk, to), TRW_DISK_FILE, old->content) &&
                    set(task, self, old->path, TRW_DISK_MISSING, NULL);
    return unlock(self, is_moved ? 0 : ENOMEM);
}

static int remove_item(trw_task *task, const trw_disk *disk, const char *path, trw_disk_kind kind)
{
    memory_disk *self = lock(disk);
    path = absolute(task, disk, path);
    trw_disk_kind there = item_at(task, self, path).kind;
    trw_disk_items inside = {0};
    int error = there == TRW_DISK_MISSING ? ENOENT : there == TRW_DISK_FOLDER ? EISDIR : 0;
    if (kind == TRW_DISK_FOLDER)
        error = list_entries(task, self, path, &inside);
    if (inside.count > 0)
        error = ENOTEMPTY;
    if (!error && !(trw_ok(task) && set(task, self, path, TRW_DISK_MISSING, NULL)))
        error = ENOMEM;
    return unlock(self, error);
}

static void end_disk(void *argument)
{
    memory_disk *self = argument;
    for (size_t i = 0; i < self->entries.count; i++)
        release(self->entries.items[i]->content);
    trw_task_end(&self->task);
}

trw_disk *trw_memory_disk(trw_task *task, const trw_disk *below)
{
    memory_disk *self = trw_new(task, memory_disk, 1);
    if (!self)
        return NULL;
    *self = (memory_disk){
        .disk = {look, list, real_path, open_file, read_file, write_file, close_file, make_folder,
                 check_writable, .rename = rename_file, .remove = remove_item},
        .below = below,
        .current = "/",
        .lock = TRW_STATIC_LOCK_INIT,
        .task = trw_task_begin(NULL),
    };
    if (!trw_defer(task, end_disk, self))
        return NULL;
    if (below)
        below->real_path(task, below, ".", &self->current);
    else if (!set(task, self, "/", TRW_DISK_FOLDER, NULL))
        trw_set_failure(task, TROWEL_NO_MEMORY, "out of memory");
    return trw_ok(task) ? &self->disk : NULL;
}

bool trw_memory_disk_put(trw_task *task, trw_disk *disk, const char *path, const trw_source *source)
{
    content *held = malloc(sizeof *held);
    if (held)
        *held = (content){.users = 1, .source = source};
    trw_task scratch = trw_task_begin(task);
    memory_disk *self = lock(disk);
    bool is_put = held && set(&scratch, self, absolute(&scratch, disk, path), TRW_DISK_FILE, held);
    release(held);
    int error = unlock(self, is_put ? 0 : ENOMEM);
    trw_task_end(&scratch);
    return trw_disk_check(task, error, "add", path);
}
