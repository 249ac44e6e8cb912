// Sectors with new data in them, made as they are read.

#ifndef TRW_FORMAT_DISC_NEW_SECTORS_H
#define TRW_FORMAT_DISC_NEW_SECTORS_H

#include "format/disc/track.h"

// `count` sectors of the image from `first` on, in which one of the track's views, `view`, is
// replaced by `parts`, whose start is that of sector `first`. A sector that changes gets a new
// checksum and parity, and the others stay as they are, right or wrong. Sectors past the image's
// end are made, as those of one file. NULL on failure.
TRW_MUST_USE const trw_source *trw_track_reseal(trw_task *task, const trw_track *track,
                                                const trw_source *view, const trw_source *parts,
                                                uint64_t first, uint64_t count);

// How much of each sector the view holds.
size_t trw_track_part_size(const trw_track *track, const trw_source *view);

#endif
