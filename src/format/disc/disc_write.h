// Members go back into a disc. Nothing moves, unless --grow sends a file to the data track's end.

#ifndef TRW_FORMAT_DISC_DISC_WRITE_H
#define TRW_FORMAT_DISC_DISC_WRITE_H

#include "format/disc/disc_growth.h"

TRW_MUST_USE bool trw_disc_write(trw_task *task, const trw_file *file, const trw_edits *edits,
                                 trw_disc_changes *changes);

#endif
