// Room for more bytes than memory should hold. The first few MiB stay in memory, and the rest go to
// one file without a name, which the system removes even if the process is killed.

#ifndef TRW_BASE_SCRATCH_H
#define TRW_BASE_SCRATCH_H

#include "base/source.h"

typedef struct trw_scratch trw_scratch;

// Lasts until the task ends. The file goes in `folder`, or in the nearest one above it that exists;
// failing that, or for NULL, in the system's temporary folder. NULL on failure.
TRW_MUST_USE trw_scratch *trw_scratch_create(trw_task *task, const char *folder);
// Copies a source, from any thread. The copy lasts as long as the scratch. NULL on failure.
TRW_MUST_USE const trw_source *trw_scratch_add(trw_task *task, trw_scratch *scratch,
                                               const trw_source *source);

#endif
