// Writes the ISO 9660 or Joliet directories in which members were added or removed.

#ifndef TRW_FORMAT_DISC_ISO_RELIST_H
#define TRW_FORMAT_DISC_ISO_RELIST_H

#include "format/disc/disc_growth.h"

typedef struct trw_iso_layout trw_iso_layout;

// Makes the new records, and finds room for the directories and path tables: where they are, or at
// the end of the data track. NULL on failure.
TRW_MUST_USE trw_iso_layout *trw_lay_out_iso_tree(trw_disc_writer *writer, const trw_volume *volume,
                                                  trw_iso_tree *tree);
// Once the new files have their places, and the track has its end.
bool trw_write_iso_tree(const trw_iso_layout *layout);
// Tells a descriptor where the root and the path tables are now. Several may share one tree.
bool trw_mend_iso_descriptor(const trw_iso_layout *layout, uint64_t descriptor);

#endif
