// A file that starts as one small picture may be an archive that holds much more.

#ifndef TRW_SCAN_TRAILING_H
#define TRW_SCAN_TRAILING_H

#include "scan/scan.h"

// For a format whose own bytes end at `end`: lists the finds in the rest of the file, which need
// nothing more from it. If `open` has failed, and there are finds, the failure is only reported.
bool trw_scan_trailing_bytes(trw_task *task, trw_file *file, uint64_t end);

#endif
