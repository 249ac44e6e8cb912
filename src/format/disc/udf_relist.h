// Writes the UDF directories in which members were added or removed.

#ifndef TRW_FORMAT_DISC_UDF_RELIST_H
#define TRW_FORMAT_DISC_UDF_RELIST_H

#include "format/disc/disc_growth.h"

// The new files must have their places. New entries, and directories that have outgrown their
// sectors, go to the end of the data track.
bool trw_write_udf_tree(trw_disc_writer *writer, trw_udf *udf);

#endif
