// Moved and new bones go back into a WMB4 model.

#ifndef TRW_FORMAT_PLATINUM_WMB_BONES_H
#define TRW_FORMAT_PLATINUM_WMB_BONES_H

#include "tree/edit.h"

// The model's new bytes, or `source` itself if its bones are as they were; NULL on failure.
// The id of each new bone goes into `new_ids`, by its object.
TRW_MUST_USE const trw_source *trw_wmb_put_bones(trw_task *task, trw_edit *edit,
                                                 const trw_source *source, trw_map *new_ids);

#endif
