// Sectors with new data in them, made as they are read.

#ifndef TRW_FORMAT_DISC_NEW_SECTORS_H
#define TRW_FORMAT_DISC_NEW_SECTORS_H

#include "format/disc/track.h"

// `count` sectors of the image from `first` on, in which one of the track's views, `view`, is
// replaced by `parts`, whose start is that of sector `first`. A sector that changes gets a new
// checksum and parity, and the others stay as they are, right or wrong. NULL on failure.
TRW_MUST_USE const trw_source *trw_changed_sectors(trw_task *task, const trw_data_track *track,
                                                   const trw_source *view, const trw_source *parts,
                                                   uint64_t first, uint64_t count);

// Sectors that the track does not have yet, from `first` on, which hold `data` as one file.
TRW_MUST_USE const trw_source *trw_added_sectors(trw_task *task, const trw_data_track *track,
                                                 const trw_source *data, uint64_t first);

// How much of each sector the view holds.
size_t trw_track_part_size(const trw_data_track *track, const trw_source *view);

#endif
