#define _GNU_SOURCE 1 // NOLINT(bugprone-reserved-identifier)

#include "base/os/os.h"

#ifndef _WIN32

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/map.h"
#include "base/path.h"

#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

static int error_of(int result)
{
    return result < 0 ? errno : 0;
}

static int64_t nanoseconds_of(struct timespec time)
{
    return (int64_t)((uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec);
}

static trw_disk_item look_in(int folder, const char *name)
{
    struct stat status;
    trw_disk_item item = {.name = name};
    if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
        item.error = errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG ? 0 : errno;
        return item;
    }
    item.is_link = S_ISLNK(status.st_mode);
    if (item.is_link && (item.error = error_of(fstatat(folder, name, &status, 0))) != 0)
        return item;
    const uint64_t numbers[] = {(uint64_t)status.st_dev, status.st_ino};
    item.identity = trw_hash(numbers, sizeof numbers);
    item.modified = TRW_MAX(nanoseconds_of(status.st_mtim), nanoseconds_of(status.st_ctim));
    item.kind = S_ISDIR(status.st_mode) ? TRW_DISK_FOLDER : TRW_DISK_OTHER;
    if (S_ISREG(status.st_mode)) {
        item.kind = TRW_DISK_FILE;
        item.size = (uint64_t)status.st_size;
    }
    return item;
}

static trw_disk_item look(trw_task *task, const trw_disk *disk, const char *path)
{
    (void)task, (void)disk;
    return look_in(AT_FDCWD, path);
}

static int list(trw_task *task, const trw_disk *disk, const char *folder, trw_disk_items *items)
{
    (void)disk;
    DIR *listing = opendir(folder);
    if (!listing)
        return errno;
    for (const struct dirent *each; trw_ok(task) && (errno = 0, each = readdir(listing));) {
        const char *name = trw_copy_text(task, each->d_name, strlen(each->d_name));
        if (!trw_is_dots(name))
            trw_append(task, items, look_in(dirfd(listing), name));
    }
    int error = errno;
    closedir(listing);
    return error;
}

static int real_path(trw_task *task, const trw_disk *disk, const char *path, const char **real)
{
    (void)disk;
    char found[PATH_MAX];
    if (!realpath(path, found))
        return errno;
    *real = trw_copy_text(task, found, strlen(found));
    return 0;
}

static int finish_opening(const char *path, trw_handle *handle)
{
    trw_open_mode mode = handle->mode;
    if (mode == TRW_OPEN_SCRATCH)
        return error_of(unlink(path));
    // Some network disks cannot lock a folder, and must still take output.
    while (mode == TRW_OPEN_LOCK && error_of(flock(handle->descriptor, LOCK_EX)) == EINTR)
        continue;
    if (mode == TRW_OPEN_LOCK || mode == TRW_OPEN_CREATE)
        return 0;
    struct stat status;
    if (fstat(handle->descriptor, &status) != 0)
        return errno;
    handle->size = (uint64_t)status.st_size;
    return S_ISREG(status.st_mode) ? 0 : EISDIR;
}

static int open_file(trw_task *task, const trw_disk *disk, const char *path, trw_open_mode mode,
                     trw_handle *handle)
{
    (void)task;
    static const int flags[] = {
        [TRW_OPEN_READ] = O_RDONLY | O_NONBLOCK, // a pipe would block
        [TRW_OPEN_CREATE] = O_WRONLY | O_CREAT | O_EXCL,
        [TRW_OPEN_APPEND] = O_WRONLY | O_CREAT | O_APPEND | O_NONBLOCK | O_NOFOLLOW,
        [TRW_OPEN_SCRATCH] = O_RDWR | O_CREAT | O_EXCL,
        [TRW_OPEN_LOCK] = O_RDONLY | O_DIRECTORY,
    };
    int descriptor = open(path, flags[mode] | O_CLOEXEC, mode == TRW_OPEN_SCRATCH ? 0600 : 0666);
    if (descriptor < 0)
        return errno;
    trw_handle opened = {disk, mode, .descriptor = descriptor};
    int error = finish_opening(path, &opened);
    if (error)
        close(descriptor);
    else
        *handle = opened;
    return error;
}

static int note_size(ssize_t done, size_t *size)
{
    *size = done < 0 ? 0 : (size_t)done;
    return done < 0 ? errno : 0;
}

static int read_file(const trw_handle *handle, uint64_t offset, void *out, size_t *size)
{
    return note_size(pread(handle->descriptor, out, TRW_MIN(*size, TRW_GIB), (off_t)offset), size);
}

static int write_file(const trw_handle *handle, uint64_t offset, const void *data, size_t *size)
{
    size_t most = TRW_MIN(*size, TRW_GIB);
    return note_size(offset == TRW_AT_END ? write(handle->descriptor, data, most)
                                          : pwrite(handle->descriptor, data, most, (off_t)offset),
                     size);
}

#ifdef __linux__
static void start_sync(const trw_handle *handle)
{
    sync_file_range(handle->descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
}
#endif

static int close_file(const trw_handle *handle, bool syncs)
{
    int error = syncs ? error_of(fsync(handle->descriptor)) : 0;
    int closing = error_of(close(handle->descriptor));
    return error && error != EINVAL ? error : closing; // EINVAL: this disk has no way to sync
}

static int make_folder(trw_task *task, const trw_disk *disk, const char *path)
{
    (void)task, (void)disk;
    return error_of(mkdir(path, 0777));
}

static int check_writable(trw_task *task, const trw_disk *disk, const char *folder)
{
    (void)task, (void)disk;
    return error_of(access(folder, W_OK | X_OK));
}

static int rename_file(trw_task *task, const trw_disk *disk, const char *from, const char *to,
                       bool syncs)
{
    (void)disk;
    if (rename(from, to) != 0)
        return errno;
    // The file is in its place by now, even where its folder cannot be synced.
    int folder = syncs ? open(trw_path_folder(task, to), O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (folder >= 0)
        close_file(&(trw_handle){.descriptor = folder}, true);
    return 0;
}

static int remove_item(trw_task *task, const trw_disk *disk, const char *path, trw_disk_kind kind)
{
    (void)task, (void)disk;
    return error_of(kind == TRW_DISK_FOLDER ? rmdir(path) : unlink(path));
}

const trw_disk trw_system_disk = {
    .look = look,
    .list = list,
    .real_path = real_path,
    .open = open_file,
    .read = read_file,
    .write = write_file,
#ifdef __linux__
    .start_sync = start_sync,
#endif
    .close = close_file,
    .make_folder = make_folder,
    .check_writable = check_writable,
    .rename = rename_file,
    .remove = remove_item,
};

#endif
