// New records for an ISO 9660 or Joliet directory, made like those that the disc has.

#ifndef TRW_FORMAT_DISC_ISO_RECORD_WRITE_H
#define TRW_FORMAT_DISC_ISO_RECORD_WRITE_H

#include "format/disc/iso_tree.h"

// Makes the record of each new file and folder, with no place yet, and sorts it into its parent's.
bool trw_make_new_records(trw_task *task, trw_iso_tree *tree);

#endif
