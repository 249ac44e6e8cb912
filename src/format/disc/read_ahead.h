// For reading a disc's directories, of which there may be thousands, end to end.

#ifndef TRW_FORMAT_DISC_READ_AHEAD_H
#define TRW_FORMAT_DISC_READ_AHEAD_H

#include "base/source.h"

// The same bytes, for one thread. Once small reads lie close together, it reads many at a time.
// Scattered ones cost no more than before, which matters where the image is compressed.
TRW_MUST_USE const trw_source *trw_read_ahead(trw_task *task, const trw_source *whole);

#endif
