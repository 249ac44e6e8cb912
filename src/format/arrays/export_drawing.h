// An export's tiles, maps and palettes as a picture.

#ifndef TRW_FORMAT_ARRAYS_EXPORT_DRAWING_H
#define TRW_FORMAT_ARRAYS_EXPORT_DRAWING_H

#include "format/arrays/export_layout.h"

// The `decode` hook for an entry whose data is a trw_export.
bool trw_decode_export(trw_task *task, const trw_file *file, const trw_entry *entry,
                       trw_asset *asset);

#endif
