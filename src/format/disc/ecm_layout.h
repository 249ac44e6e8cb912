// ECM: a file in which CD sectors are stored without what can be worked out again.

#ifndef TRW_FORMAT_DISC_ECM_LAYOUT_H
#define TRW_FORMAT_DISC_ECM_LAYOUT_H

#include "base/source.h"

typedef struct trw_ecm {
    const trw_source *unpacked;
    bool is_cut_short;
    uint32_t checksum; // of all that is unpacked
} trw_ecm;

// Reads the file through once, since it has no index. If it ends early, that is reported, and what
// comes before can be read.
TRW_MUST_USE bool trw_ecm_read(trw_task *task, const trw_source *stored, trw_ecm *ecm);

#endif
