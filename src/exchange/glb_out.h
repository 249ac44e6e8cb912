// Models to GLB: one self-contained glTF 2 file.

#ifndef TRW_EXCHANGE_GLB_OUT_H
#define TRW_EXCHANGE_GLB_OUT_H

#include "asset/model.h"

// The model must have been validated. A texture whose `png` is empty is left out.
TRW_MUST_USE bool trw_glb_write(trw_task *task, const trw_model *model, trw_bytes *glb);

#endif
