#ifndef TRW_FORMAT_ARCHIVE_MEMBER_ENDS_H
#define TRW_FORMAT_ARCHIVE_MEMBER_ENDS_H

#include "tree/format.h"

// The `check` of a format whose members test their checksum when their last byte is read.
void trw_check_member_ends(trw_task *task, const trw_file *file);

#endif
