#ifndef TRW_FORMAT_DISC_HEADED_IMAGE_H
#define TRW_FORMAT_DISC_HEADED_IMAGE_H

#include "base/source.h"

// The number of bytes before a disc's sector 0, or 0 if none is found near the start.
uint64_t trw_find_header(trw_task *task, const trw_source *image);

#endif
