#include "base/disk.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "base/map.h"
#include "base/path.h"
#include "base/sort.h"
#include "base/threads.h"

enum {
    SMALL_FILE = 64 << 10, // is read at once, and then needs no descriptor
    COPY_SIZE = 256 << 10, // stays in the processor's cache
};

const trw_disk *trw_disk_of(const trw_task *task)
{
    return task->disk ? task->disk : &trw_system_disk;
}

bool trw_disk_check(trw_task *task, int error, const char *action, const char *path)
{
    if (!error)
        return trw_ok(task);
    return trw_fail(task, error == ENOMEM ? TROWEL_NO_MEMORY : TROWEL_SYSTEM, "cannot %s %s: %s",
                    action, path, trw_error_text(error));
}

// ---- Handles ----

bool trw_handle_read(trw_task *task, const trw_handle *handle, uint64_t offset, uint8_t *out,
                     size_t size)
{
    if (handle->source)
        return trw_source_read(task, handle->source, offset, out, size);
    for (size_t got; size > 0; offset += got, out += got, size -= got) {
        got = size;
        int error = handle->disk->read(handle, offset, out, &got);
        if (error ? error != EINTR : got == 0)
            return trw_fail(task, TROWEL_SYSTEM, "cannot read at 0x%" PRIx64 ": %s", offset,
                            error ? trw_error_text(error)
                                  : "the file has shrunk since it was opened");
    }
    return true;
}

static int write_all(const trw_handle *handle, uint64_t *offset, const uint8_t *data, size_t size)
{
    for (size_t done; size > 0; data += done, size -= done) {
        done = size;
        int error = handle->disk->write(handle, *offset, data, &done);
        if (error && error != EINTR)
            return error;
        *offset += *offset == TRW_AT_END ? 0 : done;
    }
    return 0;
}

int trw_handle_write(trw_task *task, const trw_handle *handle, uint64_t offset,
                     const trw_source *source)
{
    if (!trw_ok(task))
        return 0;
    if (source->memory)
        return write_all(handle, &offset, source->memory, (size_t)source->size);
    trw_task scratch = trw_task_begin(task);
    uint8_t *piece = trw_allocate_raw(&scratch, TRW_MIN(source->size, COPY_SIZE));
    int error = 0;
    for (uint64_t at = 0; at < source->size && !error && trw_ok(&scratch); at += COPY_SIZE) {
        size_t size = (size_t)TRW_MIN(source->size - at, COPY_SIZE);
        if (trw_source_read(&scratch, source, at, piece, size))
            error = write_all(handle, &offset, piece, size);
    }
    trw_task_join(task, &scratch);
    return error;
}

int trw_handle_close(trw_handle *handle, bool syncs)
{
    int error = handle->disk ? handle->disk->close(handle, syncs) : 0;
    handle->disk = NULL;
    return error;
}

static void close_handle(void *handle)
{
    trw_handle_close(handle, false);
}

// Open until the task ends. NULL on failure.
static trw_handle *open_handle(trw_task *task, const trw_disk *disk, const char *path,
                               trw_open_mode mode)
{
    trw_handle *handle = trw_new(task, trw_handle, 1);
    if (!handle || !trw_defer(task, close_handle, handle))
        return NULL;
    int error = disk->open(task, disk, path, mode, handle);
    if (error == EISDIR)
        trw_set_failure(task, TROWEL_SYSTEM, "%s is not a file", path);
    return trw_disk_check(task, error, "open", path) ? handle : NULL;
}

// ---- Looking ----

trw_disk_item trw_disk_look(const trw_task *task, const char *path)
{
    const trw_disk *disk = trw_disk_of(task);
    trw_task scratch = trw_task_begin(NULL);
    trw_disk_item item = disk->look(&scratch, disk, path);
    if (!trw_ok(&scratch))
        item = (trw_disk_item){.error = ENOMEM};
    trw_task_end(&scratch);
    item.name = path;
    return item;
}

uint64_t trw_disk_version(const trw_disk_item *item)
{
    return trw_hash_pair(item->identity, trw_hash_pair(item->size, (uint64_t)item->modified));
}

static int compare_items(const void *a, const void *b)
{
    return strcmp(((const trw_disk_item *)a)->name, ((const trw_disk_item *)b)->name);
}

bool trw_disk_list(trw_task *task, const char *folder, trw_disk_items *items)
{
    const trw_disk *disk = trw_disk_of(task);
    if (!trw_disk_check(task, disk->list(task, disk, folder, items), "list", folder))
        return false;
    trw_sort(items->items, items->count, sizeof *items->items, compare_items);
    return true;
}

const char *trw_disk_real_path(trw_task *task, const char *path)
{
    const trw_disk *disk = trw_disk_of(task);
    const char *real = NULL;
    int error = disk->real_path(task, disk, path, &real);
    return trw_disk_check(task, error, "find", path) ? real : NULL;
}

// ---- Reading ----

typedef struct open_file {
    trw_source source;
    const trw_handle *handle;
} open_file;

static bool read_open_file(trw_task *task, const trw_source *source, uint64_t offset, uint8_t *out,
                           size_t size)
{
    return trw_handle_read(task, ((const open_file *)source)->handle, offset, out, size);
}

const trw_source *trw_disk_open(trw_task *task, const char *path)
{
    trw_handle *handle = open_handle(task, trw_disk_of(task), path, TRW_OPEN_READ);
    open_file *file = trw_new(task, open_file, 1);
    if (!handle || !file)
        return NULL;
    *file = (open_file){{.size = handle->size, .read = read_open_file}, handle};
    if (handle->source && handle->source->memory) {
        file->source.memory = handle->source->memory;
    } else if (handle->size <= SMALL_FILE) {
        file->source.memory = trw_source_load(task, &file->source, 0, handle->size);
        close_handle(handle);
    } else {
        task->open_files++;
    }
    return trw_ok(task) ? &file->source : NULL;
}

typedef struct closed_file {
    trw_source source;
    const trw_disk *disk;
    const char *path;
} closed_file;

static bool read_closed_file(trw_task *task, const trw_source *source, uint64_t offset,
                             uint8_t *out, size_t size)
{
    const closed_file *file = (const closed_file *)source;
    trw_task scratch = trw_task_begin(task);
    const trw_handle *handle = open_handle(&scratch, file->disk, file->path, TRW_OPEN_READ);
    if (handle && handle->size != source->size)
        trw_set_failure(&scratch, TROWEL_SYSTEM, "%s has changed since it was first seen",
                        file->path);
    bool is_read =
        handle && trw_ok(&scratch) && trw_handle_read(&scratch, handle, offset, out, size);
    return trw_task_join(task, &scratch) && is_read;
}

const trw_source *trw_disk_open_later(trw_task *task, const char *path, uint64_t size)
{
    closed_file file = {{.size = size, .read = read_closed_file},
                        trw_disk_of(task),
                        trw_copy_text(task, path, strlen(path))};
    return trw_copy(task, &file, sizeof file);
}

trw_bytes trw_disk_load(trw_task *task, const char *path)
{
    const trw_source *file = trw_disk_open(task, path);
    const uint8_t *data = file ? trw_source_load(task, file, 0, file->size) : NULL;
    return (trw_bytes){data, data ? (size_t)file->size : 0};
}

// ---- Changing ----

bool trw_disk_make_folder(trw_task *task, const char *path)
{
    const trw_disk *disk = trw_disk_of(task);
    int error = disk->make_folder(task, disk, path);
    const char *above = error == ENOENT ? trw_path_folder(task, path) : path;
    if (trw_ok(task) && strcmp(above, path) != 0 && trw_disk_make_folder(task, above))
        error = disk->make_folder(task, disk, path);
    if (error && trw_disk_look(task, path).kind == TRW_DISK_FOLDER)
        error = 0;
    return trw_disk_check(task, error, "make the folder", path);
}

bool trw_disk_require_writable(trw_task *task, const char *folder)
{
    const trw_disk *disk = trw_disk_of(task);
    return trw_disk_check(task, disk->check_writable(task, disk, folder), "write in", folder);
}

bool trw_disk_remove(trw_task *task, const char *path)
{
    const trw_disk *disk = trw_disk_of(task);
    int error = disk->remove(task, disk, path, TRW_DISK_FILE);
    return trw_disk_check(task, error == ENOENT ? 0 : error, "remove", path);
}

bool trw_disk_remove_empty_folder(const trw_task *task, const char *path)
{
    const trw_disk *disk = trw_disk_of(task);
    trw_task scratch = trw_task_begin(NULL);
    int error = disk->remove(&scratch, disk, path, TRW_DISK_FOLDER);
    trw_task_end(&scratch);
    return !error;
}

bool trw_disk_lock_folder(trw_task *task, const char *folder)
{
    return open_handle(task, trw_disk_of(task), folder, TRW_OPEN_LOCK) != NULL;
}

const trw_handle *trw_journal_open(trw_task *task, const char *path)
{
    return open_handle(task, trw_disk_of(task), path, TRW_OPEN_APPEND);
}

bool trw_journal_add(trw_task *task, const trw_handle *journal, const char *line)
{
    // Wine finds the end and writes in two steps, so a line could overwrite another.
    static trw_lock lock = TRW_STATIC_LOCK_INIT;
    trw_lock_acquire(&lock);
    int error = write_all(journal, &(uint64_t){TRW_AT_END}, (const uint8_t *)line, strlen(line));
    trw_lock_release(&lock);
    return trw_disk_check(task, error, "write", "the list of what has been written");
}
