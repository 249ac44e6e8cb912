// Models to GLB: one self-contained glTF 2 file.

#ifndef TRW_EXCHANGE_GLB_OUT_H
#define TRW_EXCHANGE_GLB_OUT_H

#include "asset/model.h"
#include "base/source.h"

// The model must have been validated. A texture whose `png` is empty is left out.
// The result borrows its arrays. NULL on failure.
TRW_MUST_USE const trw_source *trw_glb_write(trw_task *task, const trw_model *model);

#endif
