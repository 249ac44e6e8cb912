// The ISO 9660 file system on a track. Every kind of disc image opens through this.

#ifndef TRW_FORMAT_DISC_ISO9660_H
#define TRW_FORMAT_DISC_ISO9660_H

#include "format/disc/sector_runs.h"
#include "format/disc/track_table.h"

// The member that holds the sectors which no file owns.
#define TRW_UNOWNED_SECTORS_NAME "unowned-sectors.bin"
// The folder that holds the files of a second layer.
#define TRW_SECOND_LAYER_NAME "layer2"

// Sectors count from the start of the data track.
typedef struct trw_volume {
    uint64_t base;         // add this to its numbers; it wraps if they count from the disc's start
    uint64_t descriptor;   // the primary one's sector
    uint32_t sector_count; // as stored
    uint64_t end;
    const char *system;
    const char *name;
} trw_volume;

// The `data` of a member's entry. Its `id` is the offset of its record in the track's data.
typedef struct trw_disc_member {
    uint64_t sector; // these two as its record has them
    uint32_t size;
    bool is_audio;
    TRW_LIST(trw_range) extents; // if it lies in pieces
} trw_disc_member;

// The state of an open disc.
typedef struct trw_disc {
    const trw_track_table *tracks;
    trw_volume layers[2];
    size_t layer_count;
    bool is_cd;
    bool lists_audio;
    trw_sector_runs unowned; // if there are any, they are the last member, end to end
} trw_disc;

// For members of XA sound or video, at 2336 bytes a sector, and audio tracks, at 2352.
extern const trw_format trw_format_cd_stream;

// Lists the disc's files as the members of `file`. NULL passes on a failure.
TRW_MUST_USE bool trw_disc_open(trw_task *task, trw_file *file, const trw_track_table *tracks);

#endif
