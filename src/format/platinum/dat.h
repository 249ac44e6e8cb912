// DAT archives. A DTT is a second DAT of the same name, and the two are listed as one.

#ifndef TRW_FORMAT_PLATINUM_DAT_H
#define TRW_FORMAT_PLATINUM_DAT_H

#include "format/platinum/dat_layout.h"
#include "format/platinum/platinum.h"

// Whether these first 12 bytes are surely an archive's.
bool trw_is_dat_header(const uint8_t *start);

// The DTT of a DAT or the other way round, or NULL.
const trw_node *trw_dat_other_half(trw_task *task, const trw_node *node);

#endif
