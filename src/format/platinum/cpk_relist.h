// Adds members to a CPK, uncompressed, and removes them.

#ifndef TRW_FORMAT_PLATINUM_CPK_RELIST_H
#define TRW_FORMAT_PLATINUM_CPK_RELIST_H

#include "tree/relist.h"

bool trw_cpk_relist(trw_task *task, const trw_file *file, trw_edit *edit,
                    const trw_relisting *change);

#endif
