// Edited meshes and materials go back into a WMB4 model. All else keeps its bytes.

#ifndef TRW_FORMAT_PLATINUM_WMB_WRITE_H
#define TRW_FORMAT_PLATINUM_WMB_WRITE_H

#include "tree/edit.h"

// The model's new bytes, or `source` itself if none of those has changed; NULL on failure.
// Its meshes are those of the edit from *next_mesh on, which is moved past them.
TRW_MUST_USE const trw_source *trw_wmb_rewrite(trw_task *task, const trw_edit *edit,
                                               const trw_source *source, size_t *next_mesh);

#endif
