#ifndef TRW_FORMAT_TWINSANITY_CHECK_H
#define TRW_FORMAT_TWINSANITY_CHECK_H

#include "tree/format.h"

// Reads every item whose whole layout is known, used or not, and warns of each that does not end
// where its record says: the sign of a field that is missing from that layout.
void trw_twin_check_chunk(trw_task *task, const trw_file *file);

#endif
