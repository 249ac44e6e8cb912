#ifndef TRW_TREE_SHIFT_JIS_H
#define TRW_TREE_SHIFT_JIS_H

#include "base/task.h"

// In Shift-JIS, the second byte of a character may be that of a backslash. This writes it as %5C,
// so that it makes no folder. Any other name comes back itself.
const char *trw_escape_shift_jis(trw_task *task, const char *name);

#endif
