// What a disk must be able to do. There are three: POSIX's, Windows's, and one in memory. All other
// code goes through disk.h, which words the failures.

#ifndef TRW_BASE_DISK_TABLE_H
#define TRW_BASE_DISK_TABLE_H

#include "base/source.h"

typedef enum trw_disk_kind {
    TRW_DISK_MISSING, // or out of reach: see `error`
    TRW_DISK_FILE,
    TRW_DISK_FOLDER,
    TRW_DISK_OTHER, // a pipe, socket or device, which is never opened
} trw_disk_kind;

typedef struct trw_disk_item {
    const char *name;
    trw_disk_kind kind;
    int error; // not 0 for a link that leads nowhere, or an entry that may not be looked at
    bool is_link;
    uint64_t size;
    uint64_t identity; // the same for two names of one file
    // Nanoseconds since 1970. Where the system keeps one, a time that no tool can set back.
    int64_t modified;
} trw_disk_item;

typedef TRW_LIST(trw_disk_item) trw_disk_items;

typedef enum trw_open_mode {
    TRW_OPEN_READ,    // only a file: anything else gives EISDIR
    TRW_OPEN_CREATE,  // a new file: EEXIST if the name is taken
    TRW_OPEN_APPEND,  // made if it is missing; every write goes to the end, in one piece
    TRW_OPEN_SCRATCH, // as CREATE, but it can be read, and is gone when it closes or we die
    TRW_OPEN_LOCK, // a folder, once nobody else has it open in this way; closed by the same thread
} trw_open_mode;

#define TRW_AT_END UINT64_MAX // the offset of every write, but for those to a scratch file

typedef struct trw_disk trw_disk;

typedef struct trw_handle {
    const trw_disk *disk; // the one to read, write and close it with; NULL when it is closed
    trw_open_mode mode;
    union {
        int descriptor;
        void *pointer;
    };
    uint64_t size;            // when it was opened for reading
    const trw_source *source; // if not NULL, read this instead
} trw_handle;

// Each `int` is 0 or an errno value. The task only lends memory. Any thread may call any function.
struct trw_disk {
    trw_disk_item (*look)(trw_task *task, const trw_disk *disk, const char *path);
    int (*list)(trw_task *task, const trw_disk *disk, const char *folder, trw_disk_items *items);
    int (*real_path)(trw_task *task, const trw_disk *disk, const char *path, const char **real);

    int (*open)(trw_task *task, const trw_disk *disk, const char *path, trw_open_mode mode,
                trw_handle *handle);
    // These may do a part, and leave in *size how much.
    int (*read)(const trw_handle *handle, uint64_t offset, void *out, size_t *size);
    int (*write)(const trw_handle *handle, uint64_t offset, const void *data, size_t *size);
    int (*close)(const trw_handle *handle, bool syncs);

    int (*make_folder)(trw_task *task, const trw_disk *disk, const char *path);
    int (*check_writable)(trw_task *task, const trw_disk *disk, const char *folder);
    // NULL where a file can always be replaced, whoever has it open.
    int (*check_replaceable)(trw_task *task, const trw_disk *disk, const char *path);
    // A file, within its folder, over any file of the new name.
    int (*rename)(trw_task *task, const trw_disk *disk, const char *from, const char *to,
                  bool syncs);
    int (*remove)(trw_task *task, const trw_disk *disk, const char *path, trw_disk_kind kind);
    // Starts on what a sync will wait for, and returns. May be NULL.
    void (*start_sync)(const trw_handle *handle);
};

#endif
