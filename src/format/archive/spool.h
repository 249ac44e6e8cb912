// The members of a 7z or RAR file as sources. They can only be unpacked in order, so all that has
// been unpacked is kept in a temporary file, and nothing is unpacked twice.

#ifndef TRW_FORMAT_ARCHIVE_SPOOL_H
#define TRW_FORMAT_ARCHIVE_SPOOL_H

#include "format/archive/archive_stream.h"

typedef struct trw_spool trw_spool;

// These last as long as `task`, and give NULL on failure.
TRW_MUST_USE trw_spool *trw_spool_create(trw_task *task, const trw_source *stored);
// For every header, in order, before anything is read. A read near the end tests the checksum.
TRW_MUST_USE const trw_source *trw_spool_add(trw_task *task, trw_spool *spool,
                                             const trw_archive_header *header);

#endif
