// Changes are gathered on the tracks' views, where those that share a sector merge. Then each run
// of changed sectors becomes one patch of an image.

#ifndef TRW_FORMAT_DISC_SECTOR_CHANGES_H
#define TRW_FORMAT_DISC_SECTOR_CHANGES_H

#include "format/disc/track_table.h"

enum { TRW_DISC_VIEW_COUNT = 6 }; // three of the first data track, and three of all the others

typedef struct trw_sector_changes {
    trw_task *task;
    const trw_track_table *tracks;
    const char *origin; // the user's file in hand
    trw_patches of_views[TRW_DISC_VIEW_COUNT];
} trw_sector_changes;

// `place` lies in one of the views, and `content` has its size. NULL passes on a failure.
bool trw_change_sectors(trw_sector_changes *changes, trw_range place, const trw_source *content);
// The same in the data of the first track. The bytes are copied.
bool trw_change_data(trw_sector_changes *changes, uint64_t offset, const void *bytes, size_t size);

// Adds to the patches of each image.
bool trw_patch_images(trw_sector_changes *changes, trw_patches *of_images);

#endif
