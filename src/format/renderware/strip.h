// Triangles as one long strip, whose parts are joined by repeating vertices.

#ifndef TRW_FORMAT_RENDERWARE_STRIP_H
#define TRW_FORMAT_RENDERWARE_STRIP_H

#include "asset/model.h"

typedef TRW_LIST(uint32_t) trw_rw_indices;

// Triangle k is (k, k + 1, k + 2), with the last two exchanged where k is odd.
trw_rw_indices trw_rw_make_strip(trw_task *task, const trw_primitive *primitive);

#endif
