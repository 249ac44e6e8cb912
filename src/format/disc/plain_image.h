// A compressed or wrapped disc stands for a plain image: an ISO, or a bin and its cue sheet. That
// is what is read, and what a mod is written as.

#ifndef TRW_FORMAT_DISC_PLAIN_IMAGE_H
#define TRW_FORMAT_DISC_PLAIN_IMAGE_H

#include "codec/cd_sector.h"
#include "tree/edit.h"

enum { TRW_MAX_TRACKS = 99 };

// A track as the wrapped image has it. Gaps count in sectors.
typedef struct trw_stored_track {
    unsigned mode;        // 0 for audio
    uint32_t sector_size; // at most TRW_CD_RAW_SIZE
    uint32_t step;        // from one sector to the next; what lies between is left out
    uint64_t offset;
    uint64_t sector_count;
    uint32_t stored_pregap; // the first of those sectors
    uint32_t pregap;        // before them, and not stored
    uint32_t postgap;       // likewise after them
    bool has_big_endian_samples;
} trw_stored_track;

typedef TRW_LIST(trw_stored_track) trw_stored_tracks;

// Each of these lists the disc's files as the members of `file`.
TRW_MUST_USE bool trw_open_stored_tracks(trw_task *task, trw_file *file, const trw_source *stored,
                                         const trw_stored_tracks *tracks);
// One data track, in any layout of sectors, from `offset` to the end.
TRW_MUST_USE bool trw_open_stored_sectors(trw_task *task, trw_file *file, const trw_source *stored,
                                          uint64_t offset);
// `tracks` are the lines of a cue sheet that follow FILE, or NULL for one data track.
TRW_MUST_USE bool trw_open_plain_image(trw_task *task, trw_file *file, const trw_source *image,
                                       const char *tracks);

bool trw_disc_plain_files(trw_task *task, const trw_file *file, const trw_edits *edits,
                          trw_plain_files *files);
extern const trw_writer trw_plain_image_writer; // which has only that

#endif
