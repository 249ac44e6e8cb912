// Where a disc's tracks lie: in its images, and on the disc, whose addresses count gaps that no
// image holds.

#ifndef TRW_FORMAT_DISC_TRACK_TABLE_H
#define TRW_FORMAT_DISC_TRACK_TABLE_H

#include "format/disc/cue_sheet.h"
#include "format/disc/track.h"
#include "tree/node.h"

// A file with sectors in it. Both are NULL if it is missing.
typedef struct trw_disc_image {
    const trw_node *node;
    const trw_source *bytes;
} trw_disc_image;

// The stored sectors of a track.
typedef struct trw_placed_track {
    size_t image;
    uint64_t offset;
    uint32_t step;
    uint64_t address;
    uint64_t sector_count;
    uint8_t mode; // 0 for audio
} trw_placed_track;

typedef struct trw_track_table {
    const trw_cue_sheet *sheet;   // NULL for an image on its own
    const trw_disc_image *images; // one for each of the sheet's files
    size_t image_count;
    uint64_t stored_sector_count; // in all of them

    // The first data track, which has the directories
    trw_data_track first;
    size_t first_image;
    uint64_t first_listed_address; // what the directories call its sector 0
    bool has_later_track;
    bool has_later_data;
    bool shares_image; // with the next track

    // The other tracks that have raw sectors
    TRW_LIST(trw_placed_track) others;
    trw_data_track whole; // those at their addresses, with zeros between; empty if there are none
    uint64_t first_address_in_whole;
} trw_track_table;

// Without a sheet there is one image. NULL on failure.
TRW_MUST_USE const trw_track_table *trw_find_tracks(trw_task *task, const trw_cue_sheet *sheet,
                                                    const trw_disc_image *images);

// Here sectors count from the start of the first data track.

// The samples of so many sectors. Empty if no image holds them.
trw_range trw_audio_at(const trw_track_table *tracks, uint64_t sector, uint64_t count);
// The track to read a data sector from. *sector becomes its number in that.
const trw_data_track *trw_track_holding(const trw_track_table *tracks, uint64_t *sector);

#endif
