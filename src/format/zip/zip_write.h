// Changed members go back into a zip file. The others keep their packed bytes, and only move.

#ifndef TRW_FORMAT_ZIP_ZIP_WRITE_H
#define TRW_FORMAT_ZIP_ZIP_WRITE_H

#include "tree/relist.h"

bool trw_zip_rebuild(trw_task *task, const trw_file *file, const trw_edits *edits);
bool trw_zip_relist(trw_task *task, const trw_file *file, trw_edit *edit,
                    const trw_relisting *change);

#endif
