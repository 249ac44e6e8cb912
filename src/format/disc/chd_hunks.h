// The codecs of CHD.

#ifndef TRW_FORMAT_DISC_CHD_HUNKS_H
#define TRW_FORMAT_DISC_CHD_HUNKS_H

#include "format/disc/chd_layout.h"

// All hunks end to end. Each is tested against its checksum as it is read. NULL on failure.
TRW_MUST_USE const trw_source *trw_chd_unpacked(trw_task *task, const trw_chd *chd);

#endif
