// A disk in memory. Alone, it starts as an empty "/". Lying over another disk, it shows that one's
// files where it has none of its own, and never changes them. Paths are matched as text.

#ifndef TRW_BASE_MEMORY_DISK_H
#define TRW_BASE_MEMORY_DISK_H

#include "base/disk_table.h"

// Lasts until the task ends. `below` may be NULL. NULL on failure.
TRW_MUST_USE trw_disk *trw_memory_disk(trw_task *task, const trw_disk *below);
// Adds or replaces a file, with any folders that it needs. `source` must last as long as it is
// read.
TRW_MUST_USE bool trw_memory_disk_put(trw_task *task, trw_disk *disk, const char *path,
                                      const trw_source *source);

#endif
