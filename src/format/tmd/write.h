// An edited model goes back into its TMD.

#ifndef TRW_FORMAT_TMD_WRITE_H
#define TRW_FORMAT_TMD_WRITE_H

#include "format/tmd/layout.h"
#include "tree/edit.h"

// One that is not the whole of its file must stay within its old size.
bool trw_tmd_write(trw_task *task, trw_edit *edit, const trw_tmd *tmd, bool is_whole_file);

#endif
