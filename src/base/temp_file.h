// A file that appears whole or not at all: it has a temporary name until it is published, and is
// removed if the task that began it ends first.

#ifndef TRW_BASE_TEMP_FILE_H
#define TRW_BASE_TEMP_FILE_H

#include "base/disk.h"

typedef struct trw_temp_file trw_temp_file;

// Makes missing folders. Refuses a path where there is anything but a file. NULL on failure.
TRW_MUST_USE trw_temp_file *trw_temp_file_begin(trw_task *task, const char *path);
// The same, where trw_disk_look has just found this at the path.
TRW_MUST_USE trw_temp_file *trw_temp_file_begin_over(trw_task *task, const char *path,
                                                     trw_disk_kind there);
// Makes closing and publishing wait until a power cut could not undo them.
void trw_temp_file_make_durable(trw_temp_file *file);
TRW_MUST_USE bool trw_temp_file_write(trw_task *task, trw_temp_file *file, const void *data,
                                      size_t size);
TRW_MUST_USE bool trw_temp_file_copy(trw_task *task, trw_temp_file *file, const trw_source *source);
// Ends the writing, so that it holds no descriptor, and gives a source that reads it back until it
// is published. That holds none either. NULL on failure.
TRW_MUST_USE const trw_source *trw_temp_file_close(trw_task *task, trw_temp_file *file);
TRW_MUST_USE bool trw_temp_file_publish(trw_task *task, trw_temp_file *file);
const char *trw_temp_file_path(const trw_temp_file *file); // the temporary name

// Whether it is named as a temporary file is, such as one that a killed run left.
bool trw_is_temporary_name(const char *name);
// Opens a new file of such a name beside `path`, and leaves the name in *temporary. 0 or an errno.
int trw_open_temporary(trw_task *task, const trw_disk *disk, const char *path, trw_open_mode mode,
                       trw_handle *handle, const char **temporary);

#endif
