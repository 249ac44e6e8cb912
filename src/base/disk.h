// Files and folders on the task's disk, which is the system's unless `task->disk` names another.

#ifndef TRW_BASE_DISK_H
#define TRW_BASE_DISK_H

#include "base/os/os.h"

const trw_disk *trw_disk_of(const trw_task *task);

// Never fails, and works in a task that has.
trw_disk_item trw_disk_look(const trw_task *task, const char *path);
// A hash that changes when the file does, unless that is within the tick of its last change.
uint64_t trw_disk_version(const trw_disk_item *item);
// Sorted by name, byte for byte.
TRW_MUST_USE bool trw_disk_list(trw_task *task, const char *folder, trw_disk_items *items);
// Absolute and without links. NULL on failure.
TRW_MUST_USE const char *trw_disk_real_path(trw_task *task, const char *path);

// Open until the task ends. NULL on failure.
TRW_MUST_USE const trw_source *trw_disk_open(trw_task *task, const char *path);
// Opens the file anew for each read, which fails unless it still has this size. For very many files
// that are each read in a few large pieces. NULL on failure.
TRW_MUST_USE const trw_source *trw_disk_open_later(trw_task *task, const char *path, uint64_t size);
// All of a file, in memory. On failure its data is NULL.
trw_bytes trw_disk_load(trw_task *task, const char *path);

// With any that are missing above it.
TRW_MUST_USE bool trw_disk_make_folder(trw_task *task, const char *path);
TRW_MUST_USE bool trw_disk_require_writable(trw_task *task, const char *folder);
// A file or a link. It is no failure that there is none.
TRW_MUST_USE bool trw_disk_remove(trw_task *task, const char *path);
// Gives whether it did. Never fails, and works in a task that has.
bool trw_disk_remove_empty_folder(const trw_task *task, const char *path);
// Waits until no other task or process has the folder locked, and holds it until the task ends.
TRW_MUST_USE bool trw_disk_lock_folder(trw_task *task, const char *folder);

// Opens a file, new or old, to add lines to until the task ends. NULL on failure.
TRW_MUST_USE const trw_handle *trw_journal_open(trw_task *task, const char *path);
// From any thread. `line` has its own line end. Once this returns, it outlives a kill.
TRW_MUST_USE bool trw_journal_add(trw_task *task, const trw_handle *journal, const char *line);

// ---- For temp_file.c and scratch.c ----

// "cannot write PATH: No space left on device" unless `error` is 0. Gives whether the task is ok.
bool trw_disk_check(trw_task *task, int error, const char *action, const char *path);
TRW_MUST_USE bool trw_handle_read(trw_task *task, const trw_handle *handle, uint64_t offset,
                                  uint8_t *out, size_t size);
// These give 0 or an errno value. A failure to read the source fails the task instead.
int trw_handle_write(trw_task *task, const trw_handle *handle, uint64_t offset,
                     const trw_source *source);
int trw_handle_close(trw_handle *handle, bool syncs); // if it is open

#endif
