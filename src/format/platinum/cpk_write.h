// Members go back into a CPK, uncompressed. Those that did not change keep their stored bytes.

#ifndef TRW_FORMAT_PLATINUM_CPK_WRITE_H
#define TRW_FORMAT_PLATINUM_CPK_WRITE_H

#include "tree/edit.h"

bool trw_cpk_rebuild(trw_task *task, const trw_file *file, const trw_edits *edits);

#endif
