// The ISO 9660 file system on a track. Every kind of disc image opens through this.

#ifndef TRW_FORMAT_DISC_ISO9660_H
#define TRW_FORMAT_DISC_ISO9660_H

#include "base/patch.h"
#include "format/disc/track.h"
#include "tree/format.h"

typedef struct trw_sector_run {
    uint64_t first;
    uint64_t count;
} trw_sector_run;

typedef TRW_LIST(trw_sector_run) trw_sector_runs;

typedef struct trw_volume {
    uint64_t base;       // the sector that its numbers count from
    uint64_t descriptor; // the primary one's sector
    uint32_t sector_count;
    const char *system;
    const char *name;
} trw_volume;

typedef TRW_LIST(trw_range) trw_extents;

// The state of an open disc. A member's `id` is the offset of its record in the track's data. If it
// lies in pieces, its `data` is their trw_extents.
typedef struct trw_disc {
    trw_track track;
    const trw_node *image; // the file that holds the track
    trw_volume layers[2];
    size_t layer_count;
    trw_sector_runs unowned; // if there are any, they are the last member, end to end
} trw_disc;

// For members of XA sound or video, at 2336 bytes a sector, and audio tracks, at 2352.
extern const trw_format trw_format_cd_stream;

// Lists the track's files as the members of `file`.
TRW_MUST_USE bool trw_disc_open(trw_task *task, trw_file *file, const trw_node *image,
                                const trw_track *track);

// The hooks of every disc format.
void trw_disc_describe(trw_task *task, const trw_file *file, trw_facts *facts);
void trw_disc_check(trw_task *task, const trw_file *file);
bool trw_disc_rebuild(trw_task *task, const trw_file *file, const trw_edits *edits);

// What the edits change in the track's image, for a format that stores that in a way of its own.
TRW_MUST_USE bool trw_disc_patch_image(trw_task *task, const trw_file *file, const trw_edits *edits,
                                       trw_patches *patches);

#endif
