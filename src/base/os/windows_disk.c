#include "base/os/os.h"

#ifdef _WIN32

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <wchar.h>

#include "base/map.h"
#include "base/os/windows_text.h"
#include "base/path.h"

enum {
    SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
    LISTING_SIZE = 64 << 10,
    MAX_TRANSFER = 16 << 20, // network disks refuse much more at once
    LONGEST_PAUSE = 256,     // milliseconds
};

// An errno value where one says the same, and otherwise Windows's own number, negated.
static int last_error(void)
{
    DWORD error = GetLastError();
    switch (error) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
        return ENOENT;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
        return EEXIST;
    case ERROR_ACCESS_DENIED:
        return EACCES;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
    case ERROR_USER_MAPPED_FILE:
        return EBUSY;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
        return ENOSPC;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
        return ENOMEM;
    case ERROR_DIRECTORY:
        return ENOTDIR;
    default:
        return error ? -(int)(error & INT32_MAX) : EIO;
    }
}

static int error_unless(BOOL is_done)
{
    return is_done ? 0 : last_error();
}

// For folders too, and in nobody's way.
static int open_existing(const wchar_t *path, DWORD access, DWORD flags, HANDLE *handle)
{
    *handle = CreateFileW(path, access, SHARE_ALL, NULL, OPEN_EXISTING,
                          FILE_FLAG_BACKUP_SEMANTICS | flags, NULL);
    return error_unless(*handle != INVALID_HANDLE_VALUE);
}

static int check_access(const wchar_t *path, DWORD access, DWORD flags)
{
    HANDLE handle;
    int error = open_existing(path, access, flags, &handle);
    return error ? error : error_unless(CloseHandle(handle));
}

// Virus scanners and Explorer's thumbnails hold a file for a moment after it changes.
static bool is_worth_another_try(int error, DWORD *pause)
{
    if (error != EBUSY || *pause >= LONGEST_PAUSE)
        return false;
    *pause = *pause ? 2 * *pause : 8;
    Sleep(*pause);
    return true;
}

// ---- Looking ----

static uint64_t join_halves(DWORD high, DWORD low)
{
    return (uint64_t)high << 32 | low;
}

static trw_disk_item describe(DWORD attributes, uint64_t size, uint64_t ticks, DWORD volume,
                              uint64_t file_id)
{
    const uint64_t ticks_to_1970 = 116444736000000000;
    const uint64_t numbers[] = {volume, file_id};
    bool is_folder = attributes & FILE_ATTRIBUTE_DIRECTORY;
    return (trw_disk_item){
        .kind = is_folder ? TRW_DISK_FOLDER : TRW_DISK_FILE,
        .size = is_folder ? 0 : size,
        .identity = trw_hash(numbers, sizeof numbers),
        .modified = (int64_t)((ticks - ticks_to_1970) * 100),
    };
}

// Some network and virtual disks do not number their files.
static bool is_file_id(uint64_t id)
{
    return id != 0 && id != UINT64_MAX;
}

static const char *path_of(trw_task *task, HANDLE handle, const wchar_t *opened_as)
{
    DWORD size = GetFinalPathNameByHandleW(handle, NULL, 0, 0);
    wchar_t *real = trw_new(task, wchar_t, size + 1);
    // Some disks in memory cannot say.
    bool is_known = real && size && GetFinalPathNameByHandleW(handle, real, size + 1, 0);
    return trw_narrow_path(task, is_known ? real : opened_as);
}

// A link is a reparse point, but so is a file in OneDrive, or a compressed one.
static bool is_link(const wchar_t *path)
{
    HANDLE handle;
    FILE_ATTRIBUTE_TAG_INFO info = {0};
    if (open_existing(path, 0, FILE_FLAG_OPEN_REPARSE_POINT, &handle) == 0) {
        GetFileInformationByHandleEx(handle, FileAttributeTagInfo, &info, sizeof info);
        CloseHandle(handle);
    }
    return !info.ReparseTag || IsReparseTagNameSurrogate(info.ReparseTag); // Wine gives no tag
}

static trw_disk_item look(trw_task *task, const trw_disk *disk, const char *path)
{
    (void)disk;
    const wchar_t *wide = trw_wide_path(task, path);
    if (wcsncmp(wide, L"\\\\.\\", 4) == 0) // as NUL, CON and COM1 become
        return (trw_disk_item){.kind = TRW_DISK_OTHER};
    DWORD attributes = GetFileAttributesW(wide);
    if (attributes == INVALID_FILE_ATTRIBUTES) {
        int error = last_error();
        return (trw_disk_item){.error =
                                   error == ENOENT || error == -ERROR_INVALID_NAME ? 0 : error};
    }
    HANDLE handle;
    trw_disk_item item = {.error = open_existing(wide, FILE_READ_ATTRIBUTES, 0, &handle)};
    if (!item.error) {
        BY_HANDLE_FILE_INFORMATION info;
        item.kind = TRW_DISK_OTHER;
        if (GetFileInformationByHandle(handle, &info) && GetFileType(handle) == FILE_TYPE_DISK) {
            uint64_t id = join_halves(info.nFileIndexHigh, info.nFileIndexLow);
            FILETIME time = info.ftLastWriteTime;
            item = describe(
                info.dwFileAttributes, join_halves(info.nFileSizeHigh, info.nFileSizeLow),
                join_halves(time.dwHighDateTime, time.dwLowDateTime), info.dwVolumeSerialNumber,
                is_file_id(id) ? id : trw_hash_ignoring_case(path_of(task, handle, wide)));
        }
        CloseHandle(handle);
    }
    item.is_link = attributes & FILE_ATTRIBUTE_REPARSE_POINT && is_link(wide);
    return item;
}

// Some disks give only the plainer kind of entry, which starts as the other does.
static int list_entries(trw_task *task, HANDLE handle, const char *folder, trw_disk_items *items,
                        bool has_ids)
{
    BY_HANDLE_FILE_INFORMATION own = {0};
    GetFileInformationByHandle(handle, &own);
    uint64_t entries[LISTING_SIZE / sizeof(uint64_t)];
    while (trw_ok(task) && GetFileInformationByHandleEx(
                               handle, has_ids ? FileIdBothDirectoryInfo : FileFullDirectoryInfo,
                               entries, sizeof entries)) {
        for (size_t at = 0, step = 1; step; at += step) {
            const FILE_ID_BOTH_DIR_INFO *entry = (const void *)((const uint8_t *)entries + at);
            step = entry->NextEntryOffset;
            const char *name = trw_narrow_text(
                task, has_ids ? entry->FileName : ((const FILE_FULL_DIR_INFO *)entry)->FileName,
                entry->FileNameLength / sizeof(wchar_t));
            if (trw_is_dots(name))
                continue;
            // A folder may be where another volume is mounted.
            uint64_t id = has_ids ? (uint64_t)entry->FileId.QuadPart : 0;
            bool says_all =
                is_file_id(id) && !(entry->FileAttributes &
                                    (FILE_ATTRIBUTE_REPARSE_POINT | FILE_ATTRIBUTE_DIRECTORY));
            trw_disk_item item =
                says_all ? describe(entry->FileAttributes, (uint64_t)entry->EndOfFile.QuadPart,
                                    (uint64_t)entry->LastWriteTime.QuadPart,
                                    own.dwVolumeSerialNumber, id)
                         : look(task, NULL, trw_path_join(task, folder, name));
            item.name = name;
            trw_append(task, items, item);
        }
    }
    int error = last_error();
    return error == -ERROR_NO_MORE_FILES || error == ENOENT ? 0 : error; // ENOENT: an empty drive
}

static int list(trw_task *task, const trw_disk *disk, const char *folder, trw_disk_items *items)
{
    if (look(task, disk, folder).kind == TRW_DISK_FILE)
        return ENOTDIR;
    HANDLE handle;
    int error = open_existing(trw_wide_path(task, folder), FILE_LIST_DIRECTORY, 0, &handle);
    if (error)
        return error;
    size_t before = items->count;
    error = list_entries(task, handle, folder, items, true);
    if (error && items->count == before)
        error = list_entries(task, handle, folder, items, false);
    CloseHandle(handle);
    return error;
}

static int real_path(trw_task *task, const trw_disk *disk, const char *path, const char **real)
{
    (void)disk;
    const wchar_t *wide = trw_wide_path(task, path);
    HANDLE handle;
    int error = open_existing(wide, 0, 0, &handle);
    if (error)
        return error;
    *real = path_of(task, handle, wide);
    return error_unless(CloseHandle(handle));
}

// ---- Handles ----

// Windows cannot lock a folder, so a mutex is named for it. That is freed when its owner dies.
static int lock_folder(trw_task *task, const trw_disk *disk, const char *path, trw_handle *handle)
{
    trw_disk_item folder = look(task, disk, path);
    if (folder.kind != TRW_DISK_FOLDER)
        return folder.error ? folder.error : ENOENT;
    const char *name = trw_format_text(task, "trowel-folder-%016" PRIx64, folder.identity);
    HANDLE mutex = CreateMutexA(NULL, FALSE, name);
    if (!mutex)
        return last_error();
    WaitForSingleObject(mutex, INFINITE);
    *handle = (trw_handle){disk, TRW_OPEN_LOCK, .pointer = mutex};
    return 0;
}

static int open_file(trw_task *task, const trw_disk *disk, const char *path, trw_open_mode mode,
                     trw_handle *handle)
{
    static const struct {
        DWORD access, creation, flags;
    } ways[] = {
        [TRW_OPEN_READ] = {GENERIC_READ, OPEN_EXISTING, 0},
        [TRW_OPEN_CREATE] = {GENERIC_WRITE, CREATE_NEW, 0},
        [TRW_OPEN_APPEND] = {FILE_APPEND_DATA | FILE_READ_ATTRIBUTES, OPEN_ALWAYS, 0},
        [TRW_OPEN_SCRATCH] = {GENERIC_READ | GENERIC_WRITE, CREATE_NEW, FILE_FLAG_DELETE_ON_CLOSE},
    };
    if (mode == TRW_OPEN_LOCK)
        return lock_folder(task, disk, path, handle);
    HANDLE file = CreateFileW(trw_wide_path(task, path), ways[mode].access, SHARE_ALL, NULL,
                              ways[mode].creation, ways[mode].flags, NULL);
    if (file == INVALID_HANDLE_VALUE) {
        int error = last_error();
        return error == EACCES && look(task, disk, path).kind == TRW_DISK_FOLDER ? EISDIR : error;
    }
    LARGE_INTEGER size = {0};
    if (mode == TRW_OPEN_READ &&
        (GetFileType(file) != FILE_TYPE_DISK || !GetFileSizeEx(file, &size))) {
        CloseHandle(file);
        return EISDIR;
    }
    *handle = (trw_handle){disk, mode, .pointer = file, .size = (uint64_t)size.QuadPart};
    return 0;
}

static OVERLAPPED position_at(uint64_t offset)
{
    return (OVERLAPPED){.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
}

static int read_file(const trw_handle *handle, uint64_t offset, void *out, size_t *size)
{
    OVERLAPPED position = position_at(offset);
    DWORD done = 0;
    int error = error_unless(
        ReadFile(handle->pointer, out, (DWORD)TRW_MIN(*size, MAX_TRANSFER), &done, &position));
    *size = done;
    return error == -ERROR_HANDLE_EOF ? 0 : error;
}

static int write_file(const trw_handle *handle, uint64_t offset, const void *data, size_t *size)
{
    OVERLAPPED position = position_at(offset);
    DWORD done = 0;
    int error = error_unless(WriteFile(handle->pointer, data, (DWORD)TRW_MIN(*size, MAX_TRANSFER),
                                       &done, offset == TRW_AT_END ? NULL : &position));
    *size = done;
    return error;
}

static int close_file(const trw_handle *handle, bool syncs)
{
    if (handle->mode == TRW_OPEN_LOCK)
        ReleaseMutex(handle->pointer);
    int error = syncs ? error_unless(FlushFileBuffers(handle->pointer)) : 0;
    int closing = error_unless(CloseHandle(handle->pointer));
    return error && error != -ERROR_INVALID_FUNCTION ? error : closing; // this disk cannot sync
}

// ---- Changing ----

static int make_folder(trw_task *task, const trw_disk *disk, const char *path)
{
    int error = error_unless(CreateDirectoryW(trw_wide_path(task, path), NULL));
    return error == ENOENT && look(task, disk, trw_path_folder(task, path)).kind == TRW_DISK_FILE
               ? ENOTDIR
               : error;
}

static int check_writable(trw_task *task, const trw_disk *disk, const char *folder)
{
    (void)disk;
    int error = check_access(trw_wide_path(task, folder), FILE_ADD_FILE, 0);
    return error == EBUSY ? 0 : error; // a folder that is held open still takes files
}

static int check_replaceable(trw_task *task, const trw_disk *disk, const char *path)
{
    (void)disk;
    const wchar_t *wide = trw_wide_path(task, path);
    int error;
    DWORD pause = 0;
    do
        error = check_access(wide, DELETE, FILE_FLAG_OPEN_REPARSE_POINT);
    while (is_worth_another_try(error, &pause));
    return error == EBUSY ? error : 0;
}

static int delete_file(const wchar_t *path)
{
    int error = error_unless(DeleteFileW(path));
    bool was_read_only = error == EACCES && SetFileAttributesW(path, FILE_ATTRIBUTE_NORMAL);
    return was_read_only ? error_unless(DeleteFileW(path)) : error;
}

// A file that is read-only or open, if only to us, cannot be replaced. But it can be moved aside.
static int replace(const wchar_t *from, const wchar_t *to, const wchar_t *aside, DWORD flags)
{
    int error = error_unless(MoveFileExW(from, to, flags | MOVEFILE_REPLACE_EXISTING));
    if (error != EACCES || GetFileAttributesW(to) & FILE_ATTRIBUTE_DIRECTORY)
        return error;
    if (!MoveFileExW(to, aside, 0))
        return last_error();
    error = error_unless(MoveFileExW(from, to, flags));
    if (error)
        MoveFileExW(aside, to, 0);
    else
        delete_file(aside);
    return error;
}

static int rename_file(trw_task *task, const trw_disk *disk, const char *from, const char *to,
                       bool syncs)
{
    (void)disk;
    const wchar_t *aside = trw_wide_path(task, trw_format_text(task, "%s.0-0.part", from));
    int error;
    DWORD pause = 0;
    do
        error = replace(trw_wide_path(task, from), trw_wide_path(task, to), aside,
                        syncs ? MOVEFILE_WRITE_THROUGH : 0);
    while (is_worth_another_try(error, &pause));
    return error;
}

static int remove_item(trw_task *task, const trw_disk *disk, const char *path, trw_disk_kind kind)
{
    const wchar_t *wide = trw_wide_path(task, path);
    if (kind != TRW_DISK_FOLDER)
        return delete_file(wide);
    // A junction would go even with files behind it.
    return look(task, disk, path).is_link ? ENOTDIR : error_unless(RemoveDirectoryW(wide));
}

const trw_disk trw_system_disk = {
    .look = look,
    .list = list,
    .real_path = real_path,
    .open = open_file,
    .read = read_file,
    .write = write_file,
    .close = close_file,
    .make_folder = make_folder,
    .check_writable = check_writable,
    .check_replaceable = check_replaceable,
    .rename = rename_file,
    .remove = remove_item,
};

#endif
