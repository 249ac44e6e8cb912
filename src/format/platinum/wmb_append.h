// New geometry for a WMB4 model. The game follows offsets, so it goes to the end of the file, with
// new copies of the tables that lead to it. Nothing old moves: the cutting data is full of offsets.

#ifndef TRW_FORMAT_PLATINUM_WMB_APPEND_H
#define TRW_FORMAT_PLATINUM_WMB_APPEND_H

#include "base/buffer.h"
#include "format/platinum/wmb_layout.h"

typedef struct trw_wmb_appended {
    // One more vertex group
    trw_wmb_vertex_format format;
    trw_buffer streams[TRW_WMB_STREAMS];
    trw_buffer indices;

    // These are numbered on from the model's own.
    TRW_LIST(trw_wmb_batch) batches;
    TRW_LIST(trw_bytes) bone_sets;

    // For each list, NULL if it stays; or for each mesh, NULL if it stays, or its new draws.
    const trw_wmb_draws **draws[TRW_WMB_LISTS];
} trw_wmb_appended;

// `file` holds the model's bytes.
TRW_MUST_USE bool trw_wmb_append(const trw_wmb *wmb, const trw_wmb_appended *appended,
                                 trw_buffer *file);

// Measures the box of each mesh that `has_moved`, and that of the whole model.
TRW_MUST_USE bool trw_wmb_renew_boxes(trw_buffer *file, const bool *has_moved);

#endif
