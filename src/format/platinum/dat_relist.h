// New tables for a DAT with more or fewer members. The old ones keep their order and alignment.

#ifndef TRW_FORMAT_PLATINUM_DAT_RELIST_H
#define TRW_FORMAT_PLATINUM_DAT_RELIST_H

#include "tree/relist.h"

bool trw_dat_relist(trw_task *task, const trw_file *file, trw_edit *edit,
                    const trw_relisting *change);

#endif
