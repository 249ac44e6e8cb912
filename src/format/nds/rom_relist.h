// New tables for a ROM with more or fewer files. They go after the bytes in use, with the new
// files.

#ifndef TRW_FORMAT_NDS_ROM_RELIST_H
#define TRW_FORMAT_NDS_ROM_RELIST_H

#include "tree/relist.h"

bool trw_relist_rom(trw_task *task, const trw_file *file, trw_edit *edit,
                    const trw_relisting *change);

#endif
