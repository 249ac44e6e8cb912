// The codecs of CHD.

#ifndef TRW_FORMAT_DISC_CHD_HUNKS_H
#define TRW_FORMAT_DISC_CHD_HUNKS_H

#include "format/disc/chd_layout.h"

// For a CD that has lost its map: finds up to `most` hunks that lie end to end from `offset` on,
// and cuts the CHD down to them. A hunk that repeats another is not stored, so only raw data
// sectors, which each hold their own address, are sure to come in order.
TRW_MUST_USE bool trw_chd_find_hunks(trw_task *task, trw_chd *chd, uint64_t offset, uint64_t most);

// All hunks end to end. Each is tested against its checksum as it is read. NULL on failure.
TRW_MUST_USE const trw_source *trw_chd_unpacked(trw_task *task, const trw_chd *chd);

#endif
