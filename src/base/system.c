#include "base/system.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/map.h"
#include "base/text.h"

enum {
    SMALL_FILE = 64 << 10, // is read at once, and then needs no descriptor
    COPY_SIZE = 256 << 10, // stays in the processor's cache
};

static bool fail_with_errno(trw_task *task, const char *action, const char *path)
{
    int error = errno;
    return trw_fail(task, error == ENOMEM ? TROWEL_NO_MEMORY : TROWEL_SYSTEM, "cannot %s %s: %s",
                    action, path, strerror(error));
}

static trw_disk_item look_in(int folder, const char *name)
{
    struct stat status;
    trw_disk_item item = {.name = name};
    if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return item;
    item.is_link = S_ISLNK(status.st_mode);
    if (item.is_link && fstatat(folder, name, &status, 0) != 0)
        return item;
    item.identity = trw_hash((uint64_t[]){status.st_dev, status.st_ino}, 2 * sizeof(uint64_t));
    item.kind = S_ISDIR(status.st_mode) ? TRW_DISK_FOLDER : TRW_DISK_OTHER;
    if (S_ISREG(status.st_mode)) {
        item.kind = TRW_DISK_FILE;
        item.size = (uint64_t)status.st_size;
    }
    return item;
}

trw_disk_item trw_disk_look(const char *path)
{
    return look_in(AT_FDCWD, path);
}

static int compare_items(const void *a, const void *b)
{
    return strcmp(((const trw_disk_item *)a)->name, ((const trw_disk_item *)b)->name);
}

bool trw_disk_list(trw_task *task, const char *folder, trw_disk_items *items)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return fail_with_errno(task, "list", folder);
    for (const struct dirent *each; trw_ok(task) && (errno = 0, each = readdir(listing));) {
        if (strcmp(each->d_name, ".") == 0 || strcmp(each->d_name, "..") == 0)
            continue;
        const char *name = trw_copy(task, each->d_name, strlen(each->d_name) + 1);
        if (name)
            trw_append(task, items, look_in(dirfd(listing), name));
    }
    if (errno)
        fail_with_errno(task, "list", folder);
    closedir(listing);
    if (items->count > 1)
        qsort(items->items, items->count, sizeof *items->items, compare_items);
    return trw_ok(task);
}

const char *trw_disk_real_path(trw_task *task, const char *path)
{
    char real[PATH_MAX];
    if (!realpath(path, real)) {
        fail_with_errno(task, "find", path);
        return NULL;
    }
    return trw_copy(task, real, strlen(real) + 1);
}

typedef struct disk_file {
    trw_source source;
    int descriptor;
} disk_file;

static bool read_file(trw_task *task, const trw_source *source, uint64_t offset, uint8_t *out,
                      size_t size)
{
    while (size > 0) {
        ssize_t got = pread(((const disk_file *)source)->descriptor, out, size, (off_t)offset);
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0)
            return trw_fail(task, TROWEL_SYSTEM, "cannot read at 0x%" PRIx64 ": %s", offset,
                            got ? strerror(errno) : "the file has shrunk since it was opened");
        offset += (size_t)got;
        out += got;
        size -= (size_t)got;
    }
    return true;
}

static void close_file(void *argument)
{
    disk_file *file = argument;
    if (file->descriptor >= 0)
        close(file->descriptor);
    file->descriptor = -1;
}

const trw_source *trw_disk_open(trw_task *task, const char *path)
{
    disk_file *file = trw_new(task, disk_file, 1);
    if (!file)
        return NULL;
    struct stat status;
    file->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); // a pipe would block
    if (file->descriptor < 0 || fstat(file->descriptor, &status) != 0)
        fail_with_errno(task, "open", path);
    else if (!S_ISREG(status.st_mode))
        trw_set_failure(task, TROWEL_SYSTEM, "%s is not a file", path);
    else
        file->source = (trw_source){.size = (uint64_t)status.st_size, .read = read_file};
    if (!trw_defer(task, close_file, file))
        return NULL;

    if (file->source.size <= SMALL_FILE) {
        file->source.memory = trw_source_load(task, &file->source, 0, file->source.size);
        close_file(file);
    } else {
        task->open_files++;
    }
    return trw_ok(task) ? &file->source : NULL;
}

trw_bytes trw_disk_load(trw_task *task, const char *path)
{
    const trw_source *file = trw_disk_open(task, path);
    const uint8_t *data = file ? trw_source_load(task, file, 0, file->size) : NULL;
    return (trw_bytes){data, data ? (size_t)file->size : 0};
}

static const char *folder_of(trw_task *task, const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? trw_format_text(task, "%.*s", (int)(slash - path), path) : "";
}

bool trw_disk_make_folder(trw_task *task, const char *path)
{
    if (!*path || mkdir(path, 0777) == 0)
        return trw_ok(task);
    if (errno == ENOENT) {
        if (!trw_disk_make_folder(task, folder_of(task, path)) || mkdir(path, 0777) == 0)
            return trw_ok(task);
    }
    int error = errno;
    if (trw_disk_look(path).kind == TRW_DISK_FOLDER)
        return trw_ok(task);
    errno = error;
    return fail_with_errno(task, "make the folder", path);
}

bool trw_disk_require_writable(trw_task *task, const char *folder)
{
    return access(folder, W_OK | X_OK) == 0 || fail_with_errno(task, "write in", folder);
}

struct trw_temp_file {
    const char *path;
    const char *temporary; // NULL once it is published
    int descriptor;
};

static void discard(void *argument)
{
    const trw_temp_file *draft = argument;
    if (draft->descriptor >= 0)
        close(draft->descriptor);
    if (draft->temporary)
        unlink(draft->temporary);
}

trw_temp_file *trw_temp_file_begin(trw_task *task, const char *path)
{
    static atomic_uint serial;
    trw_temp_file *draft = trw_new(task, trw_temp_file, 1);
    const char *temporary = trw_format_text(task, "%s.%d-%u.part", path, (int)getpid(), serial++);
    if (!draft || !trw_ok(task))
        return NULL;
    int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    *draft = (trw_temp_file){path, temporary, open(temporary, flags, 0666)};
    if (draft->descriptor < 0 && errno == ENOENT &&
        trw_disk_make_folder(task, folder_of(task, path)))
        draft->descriptor = open(temporary, flags, 0666);
    if (draft->descriptor < 0) {
        fail_with_errno(task, "write", path);
        return NULL;
    }
    return trw_defer(task, discard, draft) ? draft : NULL;
}

bool trw_temp_file_write(trw_task *task, trw_temp_file *draft, const void *data, size_t size)
{
    for (const uint8_t *rest = data; size > 0 && trw_ok(task);) {
        ssize_t written = write(draft->descriptor, rest, size);
        if (written < 0 && errno == EINTR)
            continue;
        if (written < 0)
            return fail_with_errno(task, "write", draft->path);
        rest += written;
        size -= (size_t)written;
    }
    return trw_ok(task);
}

bool trw_temp_file_copy(trw_task *task, trw_temp_file *draft, const trw_source *source)
{
    if (source->memory)
        return trw_temp_file_write(task, draft, source->memory, (size_t)source->size);
    uint8_t *piece = trw_allocate_raw(task, TRW_MIN(source->size, COPY_SIZE));
    for (uint64_t offset = 0; offset < source->size; offset += COPY_SIZE) {
        size_t size = (size_t)TRW_MIN(source->size - offset, COPY_SIZE);
        if (!trw_source_read(task, source, offset, piece, size) ||
            !trw_temp_file_write(task, draft, piece, size))
            return false;
    }
    return trw_ok(task);
}

bool trw_temp_file_publish(trw_task *task, trw_temp_file *draft)
{
    if (!trw_ok(task))
        return false;
    int descriptor = draft->descriptor;
    draft->descriptor = -1;
    if (close(descriptor) != 0 || rename(draft->temporary, draft->path) != 0)
        return fail_with_errno(task, "write", draft->path);
    draft->temporary = NULL;
    return true;
}

const char *trw_temp_file_path(const trw_temp_file *draft)
{
    return draft->temporary;
}

bool trw_glob_matches(const char *glob, const char *text)
{
    return fnmatch(glob, text, FNM_CASEFOLD | FNM_NOESCAPE) == 0;
}
