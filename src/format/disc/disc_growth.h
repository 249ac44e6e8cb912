// A disc that is being written, and new sectors at the end of its data track.

#ifndef TRW_FORMAT_DISC_DISC_GROWTH_H
#define TRW_FORMAT_DISC_DISC_GROWTH_H

#include "format/disc/directory_write.h"
#include "tree/slots.h"

typedef struct trw_disc_changes {
    trw_patches *of_images; // one list for each
    trw_patches of_sheet;
} trw_disc_changes;

typedef struct trw_disc_writer {
    trw_task *task;
    const trw_file *file;
    const trw_disc *disc;
    const trw_data_track *track;
    trw_sector_changes sectors;
    trw_directory_writer directories;
    trw_disc_changes *out;

    // Of the data track
    uint64_t old_end;
    uint64_t end;
} trw_disc_writer;

TRW_MUST_USE bool trw_begin_disc_writer(trw_task *task, const trw_file *file,
                                        trw_disc_changes *changes, trw_disc_writer *writer);

// Why so many bytes cannot go to the end, or NULL.
const char *trw_obstacle_to_growth(const trw_disc_writer *writer, unsigned flags, uint64_t size);
// They start at `writer->end`. NULL passes on a failure.
void trw_add_sectors(trw_disc_writer *writer, const trw_source *data);
// The same for `size` zeros, which the caller may fill in later. NULL on failure.
TRW_MUST_USE uint8_t *trw_add_blank_sectors(trw_disc_writer *writer, uint64_t size);
// Ends the track, and mends the volume's size and the cue sheet.
void trw_finish_growing(trw_disc_writer *writer);
// If so, the records that lead into them must follow the growth.
bool trw_has_later_tracks(const trw_disc_writer *writer);

#endif
