#include "base/temp_file.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

#include "base/path.h"

enum { LONGEST_STEM = 200 }; // leaves room within 255 bytes for the suffixes

enum { SYNC_STRETCH = 16 << 20 };

static const char suffix[] = ".part";

struct trw_temp_file {
    const trw_disk *disk;
    const char *path;
    const char *temporary; // NULL once it is published
    trw_handle handle;
    uint64_t size;
    bool is_durable;
};

int trw_open_temporary(trw_task *task, const trw_disk *disk, const char *path, trw_open_mode mode,
                       trw_handle *handle, const char **temporary)
{
    static atomic_uint serial;
    static atomic_uint process;
    if (!process)
        process = trw_process_id();
    const char *name = trw_path_name(path);
    const char *end = name + TRW_MIN(strlen(name), LONGEST_STEM);
    while (end > name && (*end & 0xC0) == 0x80) // not within a character
        end--;
    int error;
    do {
        *temporary = trw_format_text(task, "%.*s.%u-%u%s", (int)(end - path), path,
                                     (unsigned)process, serial++, suffix);
        error = trw_ok(task) ? disk->open(task, disk, *temporary, mode, handle) : ENOMEM;
    } while (error == EEXIST);
    return error;
}

// Steps back over some digits and the mark before them. NULL if they are not there.
static const char *before_number(const char *start, const char *end, char mark)
{
    const char *at = end;
    while (at > start && at[-1] >= '0' && at[-1] <= '9')
        at--;
    return at < end && at > start && at[-1] == mark ? at - 1 : NULL;
}

bool trw_is_temporary_name(const char *name)
{
    const char *dot = strrchr(name, '.');
    const char *dash = dot && strcmp(dot, suffix) == 0 ? before_number(name, dot, '-') : NULL;
    return dash && before_number(name, dash, '.');
}

static void discard(void *argument)
{
    trw_temp_file *file = argument;
    trw_handle_close(&file->handle, false);
    trw_task scratch = trw_task_begin(NULL);
    if (file->temporary)
        file->disk->remove(&scratch, file->disk, file->temporary, TRW_DISK_FILE);
    trw_task_end(&scratch);
}

trw_temp_file *trw_temp_file_begin(trw_task *task, const char *path)
{
    return trw_temp_file_begin_over(task, path, trw_disk_look(task, path).kind);
}

trw_temp_file *trw_temp_file_begin_over(trw_task *task, const char *path, trw_disk_kind there)
{
    const trw_disk *disk = trw_disk_of(task);
    // Better now than when others of a set have been published.
    if (there == TRW_DISK_FILE && disk->check_replaceable)
        trw_disk_check(task, disk->check_replaceable(task, disk, path), "write", path);
    if (there == TRW_DISK_FOLDER)
        trw_disk_check(task, EISDIR, "write", path);
    if (there == TRW_DISK_OTHER)
        trw_set_failure(task, TROWEL_SYSTEM, "%s is a device or a pipe, and is never replaced",
                        path);
    trw_temp_file *file = trw_new(task, trw_temp_file, 1);
    if (!file || !trw_defer(task, discard, file))
        return NULL;
    *file = (trw_temp_file){disk, .path = trw_copy_text(task, path, strlen(path))};
    const char *name;
    int error = trw_open_temporary(task, disk, path, TRW_OPEN_CREATE, &file->handle, &name);
    if (error == ENOENT && trw_disk_make_folder(task, trw_path_folder(task, path)))
        error = trw_open_temporary(task, disk, path, TRW_OPEN_CREATE, &file->handle, &name);
    file->temporary = error ? NULL : name;
    return trw_disk_check(task, error, "write", path) ? file : NULL;
}

void trw_temp_file_make_durable(trw_temp_file *file)
{
    file->is_durable = true;
}

bool trw_temp_file_copy(trw_task *task, trw_temp_file *file, const trw_source *source)
{
    file->size += source->size;
    // The disk works on each stretch of a large file while the next is being written.
    uint64_t most = file->is_durable && file->disk->start_sync ? SYNC_STRETCH : UINT64_MAX;
    int error =
        source->size <= most ? trw_handle_write(task, &file->handle, TRW_AT_END, source) : 0;
    for (uint64_t at = 0; source->size > most && at < source->size && !error; at += most) {
        const trw_source *stretch = trw_slice(task, source, at, TRW_MIN(most, source->size - at));
        if (!stretch)
            break;
        error = trw_handle_write(task, &file->handle, TRW_AT_END, stretch);
        file->disk->start_sync(&file->handle);
    }
    return trw_disk_check(task, error, "write", file->path);
}

bool trw_temp_file_write(trw_task *task, trw_temp_file *file, const void *data, size_t size)
{
    return trw_temp_file_copy(task, file, &(trw_source){.size = size, .memory = size ? data : ""});
}

static bool end_writing(trw_task *task, trw_temp_file *file)
{
    return trw_ok(task) && trw_disk_check(task, trw_handle_close(&file->handle, file->is_durable),
                                          "write", file->path);
}

const trw_source *trw_temp_file_close(trw_task *task, trw_temp_file *file)
{
    return end_writing(task, file) ? trw_disk_open_later(task, file->temporary, file->size) : NULL;
}

bool trw_temp_file_publish(trw_task *task, trw_temp_file *file)
{
    if (!end_writing(task, file))
        return false;
    int error = file->disk->rename(task, file->disk, file->temporary, file->path, file->is_durable);
    if (!error)
        file->temporary = NULL;
    return trw_disk_check(task, error, "write", file->path);
}

const char *trw_temp_file_path(const trw_temp_file *file)
{
    return file->temporary;
}
