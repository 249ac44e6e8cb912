// Files and paths of the operating system. Only this and threads.h lead to it.

#ifndef TRW_BASE_SYSTEM_H
#define TRW_BASE_SYSTEM_H

#include "base/source.h"

typedef enum trw_disk_kind {
    TRW_DISK_MISSING,
    TRW_DISK_FILE,
    TRW_DISK_FOLDER,
    TRW_DISK_OTHER, // a pipe, socket or device, which is never opened
} trw_disk_kind;

typedef struct trw_disk_item {
    const char *name;
    trw_disk_kind kind;
    bool is_link;
    uint64_t size;
    uint64_t identity; // the same for two names of one file
} trw_disk_item;

typedef TRW_LIST(trw_disk_item) trw_disk_items;

trw_disk_item trw_disk_look(const char *path);
// Sorted by name, byte for byte.
TRW_MUST_USE bool trw_disk_list(trw_task *task, const char *folder, trw_disk_items *items);
// Absolute and without links. NULL on failure.
TRW_MUST_USE const char *trw_disk_real_path(trw_task *task, const char *path);
// Open until the task ends. NULL on failure.
TRW_MUST_USE const trw_source *trw_disk_open(trw_task *task, const char *path);
// All of a file, in memory. On failure its data is NULL.
trw_bytes trw_disk_load(trw_task *task, const char *path);
// With any that are missing above it.
TRW_MUST_USE bool trw_disk_make_folder(trw_task *task, const char *path);
TRW_MUST_USE bool trw_disk_require_writable(trw_task *task, const char *folder);

// A file that appears whole or not at all: it has a temporary name until it is published, and is
// removed if the task ends first. Missing folders are made.
typedef struct trw_temp_file trw_temp_file;
TRW_MUST_USE trw_temp_file *trw_temp_file_begin(trw_task *task, const char *path);
TRW_MUST_USE bool trw_temp_file_write(trw_task *task, trw_temp_file *draft, const void *data,
                                      size_t size);
TRW_MUST_USE bool trw_temp_file_copy(trw_task *task, trw_temp_file *draft,
                                     const trw_source *source);
TRW_MUST_USE bool trw_temp_file_publish(trw_task *task, trw_temp_file *draft);
const char *trw_temp_file_path(const trw_temp_file *draft); // the temporary name

// Shell wildcards, ignoring case. A star also matches slashes.
bool trw_glob_matches(const char *glob, const char *text);

#endif
