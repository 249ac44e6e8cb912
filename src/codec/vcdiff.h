// Patches in VCDIFF (RFC 3284), with the checksums that xdelta3 adds.

#ifndef TRW_CODEC_VCDIFF_H
#define TRW_CODEC_VCDIFF_H

#include "base/source.h"

// What turns `old` into `new`, in the task's memory. Data that has only moved is copied from `old`,
// so the patch holds little but the edit. `new` is read once, in order. NULL on failure.
TRW_MUST_USE const trw_source *trw_vcdiff_make(trw_task *task, const trw_source *old,
                                               const trw_source *new);

#endif
