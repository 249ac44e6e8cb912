// Spares the system a call for each of many small reads that lie near a few places in a file.

#ifndef TRW_EXCHANGE_BUFFERED_SOURCE_H
#define TRW_EXCHANGE_BUFFERED_SOURCE_H

#include "base/source.h"

// The same bytes, for one thread. NULL on failure, and for a NULL `file`.
TRW_MUST_USE const trw_source *trw_buffered_source(trw_task *task, const trw_source *file);

#endif
