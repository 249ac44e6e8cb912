// An edited model goes back into its RenderWare clump.

#ifndef TRW_FORMAT_RENDERWARE_DFF_WRITE_H
#define TRW_FORMAT_RENDERWARE_DFF_WRITE_H

#include "format/renderware/clump.h"

bool trw_rw_write_clump(trw_task *task, trw_edit *edit, const trw_rw_clump *clump);

#endif
