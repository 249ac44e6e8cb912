// A disc's data track, in whichever layout its image stores the sectors.

#ifndef TRW_FORMAT_DISC_TRACK_H
#define TRW_FORMAT_DISC_TRACK_H

#include "base/source.h"
#include "codec/cd_sector.h"

enum {
    TRW_FIRST_DESCRIPTOR = 16, // the sector where ISO 9660 starts
    TRW_CD_GAP = 150,          // the usual two seconds between tracks
};

typedef struct trw_sector_layout {
    const char *name;
    uint32_t step; // bytes from one sector to the next
    uint32_t skip; // and from a sector's start to its data
    uint8_t mode;  // 0 if only the data is stored
} trw_sector_layout;

typedef struct trw_data_track {
    const trw_source *image;
    const trw_sector_layout *layout;
    uint64_t start;        // of sector 0, in the image
    uint64_t sector_count; // up to the next track, where a cue sheet tells
    uint64_t address;      // of sector 0, on the disc

    // These run on to the image's end.
    const trw_source *data;   // 2048 bytes of each sector
    const trw_source *mode_2; // 2336, from the subheader on; or NULL
    const trw_source *raw;    // all 2352; or NULL
} trw_data_track;

// The layout that puts an ISO 9660 descriptor in its place, or NULL, which is no failure.
const trw_sector_layout *trw_find_layout(trw_task *task, const trw_source *image,
                                         uint64_t first_sector);
const trw_sector_layout *trw_raw_layout(uint8_t mode);
// Sector 0 lies at byte `start`.
trw_data_track trw_track_at(trw_task *task, const trw_source *image,
                            const trw_sector_layout *layout, uint64_t start);

// `size` bytes out of each `step`, from `start` on. NULL on failure.
TRW_MUST_USE const trw_source *trw_sector_parts(trw_task *task, const trw_source *image,
                                                uint64_t start, size_t step, size_t size);

// 0 for a sector that has none, or is not there.
uint8_t trw_track_submode(trw_task *task, const trw_data_track *track, uint64_t sector);

// Warns of sectors whose checksum is wrong. Some real discs have nothing else.
void trw_track_check(trw_task *task, const trw_data_track *track);

#endif
