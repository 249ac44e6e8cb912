// Members go back into a disc. Nothing moves, unless --grow sends a file to the data track's end.

#ifndef TRW_FORMAT_DISC_DISC_WRITE_H
#define TRW_FORMAT_DISC_DISC_WRITE_H

#include "format/disc/iso9660.h"
#include "tree/slots.h"

typedef struct trw_disc_changes {
    trw_patches *of_images; // one list for each
    trw_patches of_sheet;
} trw_disc_changes;

TRW_MUST_USE bool trw_disc_write(trw_task *task, const trw_file *file, const trw_edits *edits,
                                 trw_disc_changes *changes);

#endif
