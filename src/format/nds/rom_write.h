// A file stays in its place if it fits before whatever comes next. Otherwise it goes after the
// bytes in use, into the ROM's padding if there is any.

#ifndef TRW_FORMAT_NDS_ROM_WRITE_H
#define TRW_FORMAT_NDS_ROM_WRITE_H

#include "tree/edit.h"

bool trw_rebuild_rom(trw_task *task, const trw_file *file, const trw_edits *edits);

#endif
