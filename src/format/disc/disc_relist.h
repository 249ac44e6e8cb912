// Adds files to a disc, at the end of its data track, and removes them. No other file moves.

#ifndef TRW_FORMAT_DISC_DISC_RELIST_H
#define TRW_FORMAT_DISC_DISC_RELIST_H

#include "format/disc/disc_growth.h"
#include "tree/relist.h"

TRW_MUST_USE bool trw_disc_relist(trw_task *task, const trw_file *file, const trw_edit *edit,
                                  const trw_relisting *change, trw_disc_changes *changes);

#endif
